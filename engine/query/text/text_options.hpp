#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "engine/base/error.hpp"
#include "engine/query/pattern_queries.hpp"

// The options that the queries for text have in common, and how their values are read.
namespace troupe {

/// What the terms of a text become.
enum class text_form : std::uint8_t { terms, terms_and_prefix, phrase, phrase_prefix };

/// What a text without terms matches.
enum class without_terms : std::uint8_t { no_documents, all_documents, no_query };

/// How terms are matched if they may be misspelled.
struct spelling_options {
  std::uint32_t prefix_length = 0;
  /// Also for the prefix that ends a phrase.
  std::uint32_t max_expansions = 50;
  bool transpositions = true;
  std::optional<term_rewrite> rewrite{};

  [[nodiscard]] fuzzy_options allowing(const fuzziness& edits) const {
    return {edits, prefix_length, max_expansions, transpositions, rewrite};
  }
};

struct text_options {
  text_form form = text_form::terms;
  /// In place of each field's own.
  std::shared_ptr<const analyzer> chain{};
  bool needs_all_terms = false;
  /// A `minimum_should_match` rule, for each field apart.
  std::optional<std::string_view> minimum{};
  std::uint32_t slop = 0;
  std::optional<fuzziness> edits{};
  spelling_options spelling{};
  /// Whether a synonym of several words is a phrase, or else a conjunction.
  bool has_synonym_phrases = true;
  /// Whether a phrase leaves a position free for each dropped word.
  bool keeps_gaps = true;
  /// Whether a field that the text does not fit matches nothing, rather than fails.
  bool lenient = false;
  without_terms if_empty = without_terms::no_documents;
};

/// How the fields of a `multi_match` are searched together: its `type`.
struct multi_field_type {
  std::string_view name = "best_fields";
  text_form form = text_form::terms;
  float tie_breaker = 0;
  /// Whether each term is looked for in all fields, or else all terms in each field.
  bool crosses_fields = false;
};

// Each throws a 400 for a bad value.

[[nodiscard]] multi_field_type read_multi_field_type(const json_value& option);
/// Whether the option says `and` rather than `or`.
[[nodiscard]] bool read_operator(const json_value& option);
[[nodiscard]] without_terms read_zero_terms(const json_value& option);
[[nodiscard]] std::optional<std::string_view> read_minimum(const json_value& option);
[[nodiscard]] std::uint32_t read_at_least(const json_value& option, std::int32_t least);
/// Null if the reader has no mapping.
[[nodiscard]] std::shared_ptr<const analyzer> read_analyzer(const query_reader& reader,
                                                            std::string_view type,
                                                            const json_value& option);

/// Returns what `build` does. If that fails and `lenient` is set, a query that matches nothing.
template <class Build>
[[nodiscard]] auto leniently(bool lenient, const Build& build) -> decltype(build()) {
  try {
    return build();
  } catch (const error& failure) {
    if (!lenient || failure.is(errors::too_many_clauses))
      throw;
    return query{};
  }
}

}  // namespace troupe
