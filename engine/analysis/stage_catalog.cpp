#include "engine/analysis/stage_catalog.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "engine/analysis/char_filters/char_filters.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/languages/normalizers.hpp"
#include "engine/analysis/languages/stemmers.hpp"
#include "engine/analysis/stage_definition.hpp"
#include "engine/analysis/tokenizers/tokenizers.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_stages = 128;

template <class Stage>
struct stage_type {
  std::string_view name;
  /// Null for a type of Elasticsearch's that is not implemented.
  Stage (*make)(const stage_definition&);
};

template <auto Make>
auto without_options(const stage_definition& /*definition*/) {
  return Make();
}

/// For the filters named `<language>_stem`.
token_filter make_named_stemmer(const stage_definition& definition) {
  const std::string_view type = definition.options.text("type");
  return stemmer_filter(type.substr(0, type.find('_')));
}

token_filter make_normalization(const stage_definition& definition) {
  return normalization_filter(definition.options.text("type"));
}

constexpr auto char_filter_types = std::to_array<stage_type<char_filter>>({
    {"html_strip", make_html_strip_filter},
    {"mapping", make_mapping_filter},
    {"pattern_replace", make_pattern_char_filter},
});

constexpr auto tokenizer_types = std::to_array<stage_type<tokenizer>>({
    {"PathHierarchy", make_path_tokenizer},
    {"char_group", make_char_group_tokenizer},
    {"chinese_words", make_chinese_tokenizer},
    {"classic", nullptr},
    {"edge_ngram", make_edge_ngram_tokenizer},
    {"keyword", without_options<keyword_tokenizer>},
    {"letter", without_options<letter_tokenizer>},
    {"lowercase", without_options<lowercase_tokenizer>},
    {"ngram", make_ngram_tokenizer},
    {"path_hierarchy", make_path_tokenizer},
    {"pattern", make_pattern_tokenizer},
    {"simple_pattern", make_simple_pattern_tokenizer},
    {"simple_pattern_split", make_simple_split_tokenizer},
    {"standard", make_standard_tokenizer},
    {"thai", make_thai_tokenizer},
    {"uax_url_email", make_url_email_tokenizer},
    {"whitespace", make_whitespace_tokenizer},
});

constexpr auto filter_types = std::to_array<stage_type<token_filter>>({
    {"apostrophe", without_options<apostrophe_filter>},
    {"arabic_normalization", make_normalization},
    {"arabic_stem", make_named_stemmer},
    {"asciifolding", make_ascii_folding_filter},
    {"bengali_normalization", nullptr},
    {"brazilian_stem", make_named_stemmer},
    {"cjk_bigram", make_cjk_bigram_filter},
    {"cjk_width", without_options<cjk_width_filter>},
    {"classic", nullptr},
    {"common_grams", make_common_grams_filter},
    {"condition", nullptr},
    {"czech_stem", make_named_stemmer},
    {"decimal_digit", without_options<decimal_digit_filter>},
    {"delimited_payload", make_delimited_payload_filter},
    {"dictionary_decompounder", make_decompounder_filter},
    {"dutch_stem", make_named_stemmer},
    {"edge_ngram", make_edge_ngram_filter},
    {"elision", make_elision_filter},
    {"fingerprint", make_fingerprint_filter},
    {"flatten_graph", without_options<flatten_graph_filter>},
    {"french_stem", make_named_stemmer},
    {"german_normalization", make_normalization},
    {"german_stem", nullptr},
    {"hindi_normalization", make_normalization},
    {"hunspell", nullptr},
    {"hyphenation_decompounder", nullptr},
    {"indic_normalization", make_normalization},
    {"keep", make_keep_filter},
    {"keep_types", make_keep_types_filter},
    {"keyword_marker", make_keyword_marker_filter},
    {"keyword_repeat", without_options<keyword_repeat_filter>},
    {"kstem", nullptr},
    {"length", make_length_filter},
    {"limit", make_limit_filter},
    {"lowercase", make_lowercase_filter},
    {"min_hash", nullptr},
    {"multiplexer", make_multiplexer_filter},
    {"ngram", make_ngram_filter},
    {"pattern_capture", make_pattern_capture_filter},
    {"pattern_replace", make_pattern_replace_filter},
    {"persian_normalization", make_normalization},
    {"persian_stem", make_named_stemmer},
    {"porter_stem", make_named_stemmer},
    {"predicate_token_filter", nullptr},
    {"remove_duplicates", without_options<remove_duplicates_filter>},
    {"reverse", without_options<reverse_filter>},
    {"romanian_normalization", make_normalization},
    {"russian_stem", make_named_stemmer},
    {"scandinavian_folding", make_normalization},
    {"scandinavian_normalization", make_normalization},
    {"serbian_normalization", make_normalization},
    {"shingle", make_shingle_filter},
    {"snowball", make_snowball_filter},
    {"sorani_normalization", nullptr},
    {"stemmer", make_stemmer_filter},
    {"stemmer_override", make_stemmer_override_filter},
    {"stop", make_stop_filter},
    {"synonym", make_synonym_filter},
    {"synonym_graph", make_synonym_graph_filter},
    {"trim", without_options<trim_filter>},
    {"truncate", make_truncate_filter},
    {"unique", make_unique_filter},
    {"uppercase", without_options<uppercase_filter>},
    {"word_delimiter", make_word_delimiter_filter},
    {"word_delimiter_graph", make_word_delimiter_graph_filter},
});

/// Null if there is none of that name.
template <class Stage>
const stage_type<Stage>* find_type(std::string_view name) noexcept {
  std::span<const stage_type<Stage>> types;
  if constexpr (std::is_same_v<Stage, char_filter>) {
    types = char_filter_types;
  } else if constexpr (std::is_same_v<Stage, tokenizer>) {
    types = tokenizer_types;
    name = is_chinese_plugin(name) ? "chinese_words" : name;
  } else {
    types = filter_types;
  }
  const auto found = std::ranges::find(types, name, &stage_type<Stage>::name);
  return found == types.end() ? nullptr : &*found;
}

template <class Stage>
Stage build(const stage_definition& definition) {
  if (!definition.options.contains("type"))
    throw error{errors::illegal_argument, "{} [{}] must specify a type", stage_kind<Stage>,
                definition.name};
  const std::string_view wanted = definition.options.text("type");
  const stage_type<Stage>* type = find_type<Stage>(wanted);
  if (type == nullptr)
    throw error{errors::illegal_argument, "Unknown {} type [{}] for [{}]", stage_kind<Stage>,
                wanted, definition.name};
  if (type->make == nullptr)
    throw error{errors::illegal_argument, "{} type [{}] is not supported", stage_kind<Stage>,
                wanted};
  Stage stage = type->make(definition);
  stage.name = definition.name;
  return stage;
}

template <class Stage>
void check_all(const stage_catalog& catalog) {
  const settings all =
      catalog.index_settings().under(fmt::format("index.analysis.{}.", stage_kind<Stage>));
  for (const std::string& name : all.group_names())
    build<Stage>({name, all.under(name + '.'), catalog});
}

template <class Stage>
void append_within_limit(std::vector<Stage>& stages, Stage stage) {
  if (stages.size() == max_stages)
    throw error{errors::illegal_argument, "an analyzer's [{}] may list at most [{}] stages",
                stage_kind<Stage>, max_stages};
  stages.push_back(std::move(stage));
}

}  // namespace

void stage_catalog::check_definitions() const {
  check_all<char_filter>(*this);
  check_all<tokenizer>(*this);
  check_all<token_filter>(*this);
}

template <class Stage>
std::optional<Stage> stage_catalog::find(std::string_view name, const analyzer_chain& before,
                                         bool is_branch) const {
  settings options =
      index_settings_.under(fmt::format("index.analysis.{}.{}.", stage_kind<Stage>, name));
  const bool is_built_in = options.entries().empty();
  if (is_built_in && find_type<Stage>(name) == nullptr)
    return std::nullopt;
  if (is_built_in)
    options.set("type", std::string{name});
  return build<Stage>(
      {std::string{name}, std::move(options), *this, &before, is_built_in, is_branch});
}

template <class Stage>
Stage stage_catalog::make(std::string name, settings options, const analyzer_chain& before) const {
  return build<Stage>({std::move(name), std::move(options), *this, &before});
}

template std::optional<char_filter> stage_catalog::find(std::string_view, const analyzer_chain&,
                                                        bool) const;
template std::optional<tokenizer> stage_catalog::find(std::string_view, const analyzer_chain&,
                                                      bool) const;
template std::optional<token_filter> stage_catalog::find(std::string_view, const analyzer_chain&,
                                                         bool) const;
template char_filter stage_catalog::make(std::string, settings, const analyzer_chain&) const;
template tokenizer stage_catalog::make(std::string, settings, const analyzer_chain&) const;
template token_filter stage_catalog::make(std::string, settings, const analyzer_chain&) const;

void append_stage(analyzer_chain& chain, char_filter stage) {
  append_within_limit(chain.char_filters, std::move(stage));
}

void append_stage(analyzer_chain& chain, token_filter stage) {
  append_within_limit(chain.filters, std::move(stage));
}

void restrict_to_normalizer(analyzer_chain& chain, std::string_view owner) {
  for (const char_filter& stage : chain.char_filters)
    if (!stage.traits.normalizes)
      throw error{errors::illegal_argument, "{} may not use char filter [{}]", owner, stage.name};
  for (token_filter& stage : chain.filters) {
    if (!stage.traits.normalizes)
      throw error{errors::illegal_argument, "{} may not use filter [{}]", owner, stage.name};
    stage = stage.single_form();
  }
  chain.position_gap = 0;
}

bool is_chinese_plugin(std::string_view name) noexcept {
  return name == "smartcn" || name == "smartcn_tokenizer" || name == "ik_smart" ||
         name == "ik_max_word";
}

}  // namespace troupe
