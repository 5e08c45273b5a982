#include "engine/query/strings/piece_builder.hpp"

#include <string>
#include <utility>

#include "engine/analysis/analyzer.hpp"
#include "engine/query/compound_queries.hpp"
#include "engine/query/strings/syntax_tree.hpp"

namespace troupe {

bool string_options::read(const query_reader& reader, std::string_view query_type,
                          const json_value& option) {
  const std::string_view key = option.key();
  if (key == "query") {
    text = option.as_text();
    if (text->size() > lucene::max_bytes)
      throw error{errors::illegal_argument, "[{}] query is longer than the limit of [{}] bytes",
                  query_type, lucene::max_bytes};
  } else if (key == "fields") {
    fields = read_field_list(option);
  } else if (key == "default_operator") {
    words.needs_all_terms = read_operator(option);
  } else if (key == "analyzer") {
    words.chain = read_analyzer(reader, query_type, option);
  } else if (key == "analyze_wildcard") {
    analyzes_wildcards = option.as_bool();
  } else if (key == "lenient") {
    lenient = option.as_bool();
  } else if (key == "minimum_should_match") {
    minimum = read_minimum(option);
  } else if (key == "quote_field_suffix") {
    quote_suffix = option.as_text();
  } else if (key == "auto_generate_synonyms_phrase_query") {
    words.has_synonym_phrases = option.as_bool();
  } else if (key == "fuzzy_prefix_length") {
    words.spelling.prefix_length = read_at_least(option, 0);
  } else if (key == "fuzzy_max_expansions") {
    words.spelling.max_expansions = read_at_least(option, 1);
  } else if (key == "fuzzy_transpositions") {
    words.spelling.transpositions = option.as_bool();
  } else {
    return false;
  }
  return true;
}

std::optional<query> piece_builder::words(field_span fields, std::string_view text) const {
  text_options options = options_.words;
  // The limit that was given is for fuzzy terms, and not for a `phrase_prefix`.
  options.spelling = {};
  return text_in_fields(reader_, fields, options_.type, {text}, std::move(options));
}

std::optional<query> piece_builder::phrase(field_span fields, std::string_view text,
                                           std::uint32_t slop) const {
  text_options options = options_.words;
  options.slop = slop;
  if (options_.quote_chain)
    options.chain = options_.quote_chain;
  std::vector<weighted_field> quoted;
  if (!options_.quote_suffix.empty())
    fields = quoted = with_suffix(*reader_.fields(), fields, options_.quote_suffix);
  const multi_field_type type{"phrase", text_form::phrase, options_.phrase_tie_breaker};
  return text_in_fields(reader_, fields, type, {text}, std::move(options));
}

std::optional<query> piece_builder::prefix(field_span fields, std::string_view text) const {
  return in_each(fields, text, [&](const field_mapping& field) -> std::optional<query> {
    if (field.type != field_type::text)
      return starting_with(reader_, field, text, options_.patterns);
    if (const analyzer* chain = analyzer_of(field); chain != nullptr && options_.analyzes_wildcards)
      return analyzed_prefix(reader_, field, *chain, text, options_.words.needs_all_terms,
                             options_.patterns);
    return starting_with(reader_, field, normalized(field, text), options_.patterns);
  });
}

query piece_builder::fuzzy(field_span fields, std::string_view text, const fuzziness& edits) const {
  return *in_each(fields, text, [&](const field_mapping& field) {
    return spelled_like(reader_, field, normalized(field, text),
                        options_.words.spelling.allowing(edits));
  });
}

query piece_builder::wildcard(field_span fields, std::string_view pattern) const {
  return *in_each(fields, pattern, [&](const field_mapping& field) {
    if (pattern == "*")
      return has_value(field);
    const analyzer* chain = analyzer_of(field);
    if (chain == nullptr || (field.type != field_type::text && !options_.analyzes_wildcards))
      return fitting_wildcard(reader_, field, pattern, options_.patterns);
    return fitting_wildcard(reader_, field, normalize_wildcard(pattern, *chain), options_.patterns);
  });
}

query piece_builder::regexp(field_span fields, std::string_view pattern) const {
  return *in_each(fields, pattern, [&](const field_mapping& field) {
    // Lowercasing would change what `\W` means, so only an analyzer that was asked for is applied.
    return fitting_regexp(reader_, field,
                          options_.words.chain ? normalized(field, pattern) : std::string{pattern},
                          options_.patterns);
  });
}

query piece_builder::range(field_span fields, const value_range& bounds) const {
  const std::string_view lower = bounds.lower.value.value_or(operand{}).text;
  const std::string_view upper = bounds.upper.value.value_or(operand{}).text;
  reader_.count_text(upper, fields.size());
  return *in_each(fields, lower, [&](const field_mapping& field) {
    const std::string own_lower = normalized(field, lower);
    const std::string own_upper = normalized(field, upper);
    value_range own = bounds;
    if (own.lower.value)
      own.lower.value->text = own_lower;
    if (own.upper.value)
      own.upper.value->text = own_upper;
    return within(field, own, reader_.context());
  });
}

std::optional<query> piece_builder::in_each(field_span fields, std::string_view text,
                                            field_query make) const {
  reader_.count_text(text, fields.size());
  std::vector<query> clauses;
  clauses.reserve(fields.size());
  for (const weighted_field& each : fields)
    if (auto made = leniently(options_.words.lenient, [&] { return make(*each.field); }))
      clauses.push_back(boosted(std::move(*made), each.boost));
  if (clauses.empty() && !fields.empty())
    return std::nullopt;
  return best_of(reader_, std::move(clauses), options_.type.tie_breaker);
}

const analyzer* piece_builder::analyzer_of(const field_mapping& field) const noexcept {
  if (field.type != field_type::text && field.type != field_type::keyword)
    return nullptr;
  return (options_.words.chain ? options_.words.chain : field.search_analyzer).get();
}

std::string piece_builder::normalized(const field_mapping& field, std::string_view text) const {
  const analyzer* chain = analyzer_of(field);
  return chain == nullptr ? std::string{text} : chain->normalize(text);
}

}  // namespace troupe
