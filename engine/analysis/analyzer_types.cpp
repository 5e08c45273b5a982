#include "engine/analysis/analyzer_types.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "engine/analysis/char_filters/char_filters.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/languages/stemmers.hpp"
#include "engine/analysis/stage_catalog.hpp"
#include "engine/analysis/stage_definition.hpp"
#include "engine/base/error.hpp"
#include "engine/base/split.hpp"

namespace troupe {
namespace {

/// An analyzer as its tokenizer, then its filters. A step is the type of a stage, which takes its
/// options from the analyzer's, or one of those that `append_step` knows.
struct recipe {
  std::string_view name;
  std::string_view steps;
  /// The words that `elision` removes.
  std::string_view articles{};
};

constexpr std::string_view usual_steps = "standard lowercase stop exclusions stemmer";
constexpr std::string_view light_steps = "standard lowercase stop exclusions light_stemmer";
constexpr std::string_view eliding_steps =
    "standard elision lowercase stop exclusions light_stemmer";

constexpr auto recipes = std::to_array<recipe>({
    {"default", "standard lowercase stop"},
    {"standard", "standard lowercase stop"},
    {"simple", "letter lowercase"},
    {"whitespace", "whitespace"},
    {"keyword", "keyword"},
    {"stop", "letter lowercase stop:english"},
    {"pattern", "pattern optional_lowercase stop"},
    {"fingerprint", "standard lowercase asciifolding stop fingerprint"},
    {"snowball", "standard snowball"},
    {"cjk", "standard cjk_width lowercase cjk_bigram stop"},
    {"chinese", "standard lowercase stop:english"},
    {"chinese_words", "chinese_words cjk_width lowercase stop"},

    {"arabic", "standard lowercase decimal_digit stop arabic_normalization exclusions stemmer"},
    {"armenian", usual_steps},
    {"basque", usual_steps},
    {"brazilian", usual_steps},
    {"bulgarian", usual_steps},
    {"catalan", "standard elision lowercase stop exclusions stemmer", "d l m n s t"},
    {"czech", usual_steps},
    {"danish", usual_steps},
    {"dutch", "standard lowercase stop exclusions dutch_exceptions stemmer"},
    {"english", "standard stemmer:possessive_english lowercase stop exclusions stemmer"},
    {"estonian", usual_steps},
    {"finnish", usual_steps},
    {"french", eliding_steps, french_articles},
    {"german", "standard lowercase stop exclusions german_normalization light_stemmer"},
    {"greek", "standard lowercase:greek stop stemmer"},
    {"hindi",
     "standard lowercase decimal_digit exclusions indic_normalization hindi_normalization stop "
     "stemmer"},
    {"hungarian", usual_steps},
    {"indonesian", usual_steps},
    {"irish", "standard irish_prefixes elision lowercase:irish stop exclusions stemmer", "d m b"},
    {"italian", eliding_steps,
     "c l all dall dell nell sull coll pell gl agl dagl degl negl sugl un m t s v d"},
    {"latvian", usual_steps},
    {"lithuanian", usual_steps},
    {"norwegian", usual_steps},
    {"persian",
     "standard non_joiners lowercase decimal_digit arabic_normalization persian_normalization "
     "stop"},
    {"portuguese", light_steps},
    {"romanian", usual_steps},
    {"russian", usual_steps},
    {"serbian", "standard lowercase stop exclusions stemmer serbian_normalization"},
    {"spanish", light_steps},
    {"swedish", usual_steps},
    {"thai", "thai lowercase decimal_digit stop"},
    {"turkish", "standard apostrophe lowercase:turkish stop exclusions stemmer"},
});

constexpr auto unsupported_languages =
    std::to_array<std::string_view>({"bengali", "galician", "sorani"});

const recipe* find_recipe(std::string_view name) noexcept {
  const auto* found =
      std::ranges::find(recipes, is_chinese_plugin(name) ? "chinese_words" : name, &recipe::name);
  return found == recipes.end() ? nullptr : found;
}

class chain_builder {
public:
  chain_builder(const recipe& wanted, const stage_definition& definition)
      : recipe_(wanted), definition_(definition) {}

  [[nodiscard]] analyzer_chain build() && {
    std::string_view steps = recipe_.steps;
    chain_.splitter = of_type<tokenizer>(take_until(' ', steps));
    while (!steps.empty()) {
      std::string_view argument = take_until(' ', steps);
      const std::string_view step = take_until(':', argument);
      append_step(step, argument);
    }
    return std::move(chain_);
  }

private:
  void append_step(std::string_view step, std::string_view argument) {
    const std::string_view language = argument.empty() ? recipe_.name : argument;
    if (step == "lowercase")
      append(lowercase_filter(argument));
    else if (step == "stop")
      append_stop_words(language);
    else if (step == "stemmer")
      append(stemmer_filter(language));
    else if (step == "light_stemmer")
      append(stemmer_filter(fmt::format("light_{}", language)));
    else if (step == "elision")
      append(elision_filter(word_set{split_words(recipe_.articles), true}));
    else if (step == "exclusions")
      append_exclusions();
    else if (step == "snowball")
      append_snowball();
    else if (step == "irish_prefixes")
      append(stop_filter(word_set{split_words("h n t"), true}));
    else if (step == "dutch_exceptions")
      append(stemmer_override_filter(
          {"fiets => fiets", "bromfiets => bromfiets", "ei => eier", "kind => kinder"}));
    else if (step == "non_joiners")
      append_stage(chain_, mapping_filter({R"(\u200C => \u0020)"}));
    else if (step != "optional_lowercase")
      append(of_type<token_filter>(step));
    else if (definition_.options.boolean("lowercase", true))
      append(lowercase_filter());
  }

  void append_stop_words(std::string_view language) {
    const bool ignores_case = definition_.options.boolean("stopwords_case", false);
    if (const word_set words = definition_.stop_words(language, ignores_case); !words.empty())
      append(stop_filter(words));
  }

  void append_exclusions() {
    const std::vector<std::string> words = definition_.options.list("stem_exclusion");
    if (!words.empty() && words.front() != "_none_")
      append(keyword_marker_filter(word_set{words}));
  }

  void append_snowball() {
    const settings& options = definition_.options;
    const std::string language = absl::AsciiStrToLower(
        std::string{options.text("language", options.text("name", "english"))});
    if (language == "english" || language == "porter")
      append(stemmer_filter("possessive_english"));
    append(lowercase_filter(language == "turkish" ? "turkish" : ""));
    const std::string_view listed = language == "german2" ? "german" : std::string_view{language};
    const bool has_stop_words =
        listed == "english" || listed == "dutch" || listed == "french" || listed == "german";
    append_stop_words(has_stop_words ? listed : "none");
    append(snowball_filter(language));
  }

  template <class Stage>
  [[nodiscard]] Stage of_type(std::string_view type) const {
    settings options = definition_.options;
    options.set("type", std::string{type});
    return definition_.catalog.make<Stage>(definition_.name, std::move(options), chain_);
  }

  void append(token_filter stage) { append_stage(chain_, std::move(stage)); }

  const recipe& recipe_;
  const stage_definition& definition_;
  analyzer_chain chain_;
};

}  // namespace

analyzer_chain chain_of_type(const stage_definition& definition) {
  const std::string_view type = definition.options.text("type");
  if (const recipe* found = find_recipe(type))
    return chain_builder{*found, definition}.build();
  if (std::ranges::find(unsupported_languages, type) != unsupported_languages.end())
    throw error{errors::illegal_argument, "analyzer type [{}] is not supported", type};
  throw error{errors::illegal_argument, "Unknown analyzer type [{}] for [{}]", type,
              definition.name};
}

std::shared_ptr<const analyzer> built_in_analyzer(std::string_view name) {
  struct made_on_first_use {
    std::once_flag once;
    std::shared_ptr<const analyzer> made;
  };
  static std::array<made_on_first_use, recipes.size()> analyzers;
  const recipe* found = find_recipe(name);
  if (found == nullptr)
    return nullptr;
  made_on_first_use& slot = analyzers[static_cast<std::size_t>(found - recipes.data())];
  std::call_once(slot.once, [&] {
    const stage_catalog catalog;
    const stage_definition definition{std::string{found->name}, {}, catalog};
    analyzer_chain chain = chain_builder{*found, definition}.build();
    chain.name = definition.name;
    slot.made = std::make_shared<const analyzer>(std::move(chain));
  });
  return slot.made;
}

}  // namespace troupe
