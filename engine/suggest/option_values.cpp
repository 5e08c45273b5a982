#include "engine/suggest/option_values.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <string>

#include "engine/base/error.hpp"
#include "engine/query/pattern_queries.hpp"

namespace troupe {
namespace {

constexpr std::int64_t max_option_count = 10'000;
constexpr std::size_t max_generators = 16;
/// Of a separator or a tag, which is repeated for each word.
constexpr std::size_t max_mark_bytes = 256;

/// The place of the option's value among `names`, in any case.
template <class Choice>
Choice read_choice(const json_value& option, std::initializer_list<std::string_view> names) {
  const std::string name = absl::AsciiStrToLower(std::string{option.as_text()});
  const auto* found = std::ranges::find(names, name);
  if (found == names.end())
    throw error{errors::illegal_argument, "Illegal {} value [{}]", option.key(), option.text()};
  return static_cast<Choice>(found - names.begin());
}

void require(bool holds, const json_value& option, std::string_view condition) {
  if (!holds)
    throw error{errors::illegal_argument, "{} must be {}", option.key(), condition};
}

/// A share of the documents, or a number of them.
float read_frequency(const json_value& option) {
  const float frequency = read_finite(option);
  require(frequency >= 0, option, "positive");
  require(frequency <= 1 || frequency == std::floor(frequency), option,
          "a whole number if it is greater than 1");
  return frequency;
}

float read_positive(const json_value& option) {
  require(read_finite(option) > 0, option, "> 0.0");
  return read_finite(option);
}

generator_options read_generator(const json_value& body) {
  generator_options made{};
  for (const json_value& option : body.as_object()) {
    if (option.key() == "field")
      made.field = option.as_text();
    else if (option.key() == "size")
      made.size = read_option_count(option);
    else if (option.key() == "pre_filter")
      made.pre_filter = option.as_text();
    else if (option.key() == "post_filter")
      made.post_filter = option.as_text();
    else if (!read_option(option, made.spelling))
      refuse_option("[phrase][direct_generator]", option);
  }
  if (made.field.empty())
    throw error{errors::illegal_argument, "Required [field]"};
  return made;
}

std::vector<generator_options> read_generators(const json_value& list) {
  if (list.as_array().size() > max_generators)
    throw error{errors::illegal_argument, "A phrase suggester may have at most [{}] generators",
                max_generators};
  std::vector<generator_options> generators;
  for (const json_value& each : list)
    generators.push_back(read_generator(each));
  return generators;
}

smoothing_options read_smoothing(const json_value& section) {
  using enum smoothing_options::model;
  if (section.as_object().size() != 1)
    throw error{errors::illegal_argument, "only one smoothing model supported"};
  const json_value& body = section.begin()->as_object();
  smoothing_options made;
  if (body.key() == "laplace")
    made.kind = laplace;
  else if (body.key() == "linear" || body.key() == "linear_interpolation")
    made.kind = linear;
  else if (body.key() != "stupid_backoff")
    refuse_option("[phrase][smoothing]", body);
  for (const json_value& option : body) {
    require(read_finite(option) >= 0, option, "positive");
    if (made.kind == stupid_backoff && option.key() == "discount")
      made.discount = option.as_double();
    else if (made.kind == laplace && option.key() == "alpha")
      made.alpha = option.as_double();
    else if (made.kind == linear && option.key() == "unigram_lambda")
      made.unigram_lambda = option.as_double();
    else if (made.kind == linear && option.key() == "bigram_lambda")
      made.bigram_lambda = option.as_double();
    else if (made.kind == linear && option.key() == "trigram_lambda")
      made.trigram_lambda = option.as_double();
    else
      refuse_option("[phrase][smoothing]", option);
  }
  if (made.kind == linear &&
      std::abs(made.unigram_lambda + made.bigram_lambda + made.trigram_lambda - 1) > 0.001)
    throw error{errors::illegal_argument, "linear smoothing lambdas must sum to 1"};
  return made;
}

std::optional<highlight_tags> read_highlight(const json_value& body) {
  for (const json_value& option : body.as_object())
    if (option.key() != "pre_tag" && option.key() != "post_tag")
      refuse_option("[phrase][highlight]", option);
  if (body.size() == 1)
    throw error{errors::illegal_argument,
                "Pre and post tag must both be null or both not be null."};
  if (body.empty())
    return std::nullopt;
  return highlight_tags{read_text(max_mark_bytes, *body.find("pre_tag")),
                        read_text(max_mark_bytes, *body.find("post_tag"))};
}

std::string_view read_template(const json_value& script) {
  if (script.is_scalar())
    return script.as_text();
  std::string_view source;
  for (const json_value& option : script.as_object()) {
    if (option.key() == "source" || option.key() == "inline")
      source = option.is(json_kind::object) ? option.raw() : option.as_text();
    else if (option.key() != "lang" || option.as_text() != "mustache")
      refuse_option("[phrase][collate][query]", option);
  }
  return source;
}

collate_options read_collate(const json_value& body) {
  collate_options made{};
  for (const json_value& option : body.as_object()) {
    if (option.key() == "query")
      made.source = read_template(option);
    else if (option.key() == "params")
      made.params = &option.as_object();
    else if (option.key() == "prune")
      made.prune = option.as_bool();
    else
      refuse_option("[phrase][collate]", option);
  }
  if (made.source.empty())
    throw error{errors::illegal_argument, "[collate] must have a [query] with a [source]"};
  return made;
}

std::optional<fuzzy_completion> read_fuzzy_completion(const json_value& body) {
  fuzzy_completion made;
  if (body.is_scalar())
    return body.as_bool() ? std::optional{made} : std::nullopt;
  for (const json_value& option : body.as_object()) {
    if (option.key() == "fuzziness")  // Elasticsearch resolves AUTO as for five letters.
      made.limits.max_edits = fuzziness{option.as_text()}.edits_for("12345");
    else if (option.key() == "transpositions")
      made.limits.transpositions = option.as_bool();
    else if (option.key() == "min_length")
      made.min_length = read_at_least(0, option);
    else if (option.key() == "prefix_length")
      made.limits.prefix_length = read_at_least(0, option);
    else if (option.key() == "unicode_aware")
      made.limits.counts_bytes = !option.as_bool();
    else if (option.key() == "max_determinized_states")  // These automata need no determinizing.
      static_cast<void>(read_at_least(0, option));
    else
      refuse_option("[completion][fuzzy]", option);
  }
  return made;
}

automaton_options read_regex(const json_value& body) {
  automaton_options made;
  for (const json_value& option : body.as_object()) {
    if (option.key() == "flags")
      made.flags = option.as_text();
    else if (option.key() == "max_determinized_states")
      made.max_states = read_at_least(0, option);
    else
      refuse_option("[completion][regex]", option);
  }
  check_regexp_flags(made.flags);
  return made;
}

}  // namespace

std::uint32_t read_at_least(std::int64_t least, const json_value& option) {
  const std::int64_t number = option.as_integer();
  require(number >= least, option, least == 1 ? "positive" : fmt::format(">= {}", least));
  require(number <= std::numeric_limits<std::int32_t>::max(), option, "an integer of 32 bits");
  return static_cast<std::uint32_t>(number);
}

std::uint32_t read_option_count(const json_value& option) {
  require(option.as_integer() <= max_option_count, option,
          fmt::format("at most [{}]", max_option_count));
  return read_at_least(1, option);
}

std::string_view read_text(std::size_t most_bytes, const json_value& option) {
  require(option.as_text().size() <= most_bytes, option,
          fmt::format("at most [{}] bytes long", most_bytes));
  return option.text();
}

float read_finite(const json_value& option) {
  const auto number = static_cast<float>(option.as_double());
  require(std::isfinite(number), option, "finite");
  return number;
}

void refuse_option(std::string_view owner, const json_value& option) {
  throw error{errors::parsing, "suggester{} doesn't support field [{}]", owner, option.key()};
}

bool read_option(const json_value& option, spelling_options& out) {
  const std::string_view key = option.key();
  if (key == "suggest_mode") {
    out.mode = read_choice<suggest_mode>(option, {"missing", "popular", "always"});
  } else if (key == "accuracy") {
    out.accuracy = read_finite(option);
    require(out.accuracy >= 0 && out.accuracy <= 1, option, "between 0 and 1");
  } else if (key == "sort") {
    out.frequent_first = read_choice<bool>(option, {"score", "frequency"});
  } else if (key == "string_distance") {
    out.distance = read_choice<string_distance>(
        option, {"internal", "damerau_levenshtein", "levenshtein", "jaro_winkler", "ngram"});
  } else if (key == "max_edits") {
    require(option.as_integer() == 1 || option.as_integer() == 2, option, "between 1 and 2");
    out.max_edits = read_at_least(1, option);
  } else if (key == "max_inspections") {
    out.max_inspections = read_at_least(1, option);
  } else if (key == "max_term_freq") {
    out.max_term_freq = read_frequency(option);
  } else if (key == "prefix_length") {
    out.prefix_length = read_at_least(0, option);
  } else if (key == "min_word_length") {
    out.min_word_length = read_at_least(1, option);
  } else if (key == "min_doc_freq") {
    out.min_doc_freq = read_frequency(option);
  } else {
    return false;
  }
  return true;
}

bool read_option(const json_value& option, phrase_options& out) {
  const std::string_view key = option.key();
  if (key == "real_word_error_likelihood") {
    out.real_word_error_likelihood = read_positive(option);
  } else if (key == "confidence") {
    out.confidence = read_finite(option);
    require(out.confidence >= 0, option, ">= 0.0");
  } else if (key == "max_errors") {
    out.max_errors = read_positive(option);
  } else if (key == "separator") {
    out.separator = read_text(max_mark_bytes, option);
  } else if (key == "gram_size") {
    out.gram_size = read_at_least(1, option);
  } else if (key == "force_unigrams") {
    out.force_unigrams = option.as_bool();
  } else if (key == "token_limit") {
    out.token_limit = read_at_least(1, option);
  } else if (key == "direct_generator") {
    out.generators = read_generators(option);
  } else if (key == "smoothing") {
    out.smoothing = read_smoothing(option);
  } else if (key == "highlight") {
    out.highlight = read_highlight(option);
  } else if (key == "collate") {
    out.collate = read_collate(option);
  } else {
    return false;
  }
  return true;
}

bool read_option(const json_value& option, completion_options& out) {
  if (option.key() == "fuzzy")
    out.fuzzy = read_fuzzy_completion(option);
  else if (option.key() == "regex")
    out.regex = read_regex(option);
  else if (option.key() == "skip_duplicates")
    out.skip_duplicates = option.as_bool();
  else if (option.key() == "contexts" || option.key() == "context")
    out.contexts = &option.as_object();
  else
    return false;
  return true;
}

}  // namespace troupe
