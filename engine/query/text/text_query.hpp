#pragma once

#include <optional>

#include "engine/query/field_queries.hpp"
#include "engine/query/text/field_list.hpp"
#include "engine/query/text/text_options.hpp"

// From a text to a query: analysis, and what becomes of stacked tokens and of graphs. A result is
// absent only if the text has no terms and the options say `without_terms::no_query`.
namespace troupe {

/// How a term is looked for in several fields that analyze alike.
enum class field_blend : std::uint8_t {
  /// In each of them, with their document frequencies evened out.
  cross_fields,
  /// As if they were one field.
  combined,
};

[[nodiscard]] std::optional<query> text_in_field(query_reader& reader, const field_mapping& field,
                                                 operand text, const text_options& options);

/// The form must be `text_form::terms`, and the fields must share an analyzer.
[[nodiscard]] std::optional<query> text_in_blend(query_reader& reader, field_span fields,
                                                 field_blend blend, float tie_breaker, operand text,
                                                 const text_options& options);

/// What `multi_match` does. `type` decides the form.
[[nodiscard]] std::optional<query> text_in_fields(query_reader& reader, field_span fields,
                                                  const multi_field_type& type, operand text,
                                                  text_options options);

/// All but the last position of an analyzed text as terms, and that one as prefixes. Absent if
/// there are no terms. The caller counts the text.
[[nodiscard]] std::optional<query> analyzed_prefix(query_reader& reader, const field_mapping& field,
                                                   const analyzer& chain, std::string_view text,
                                                   bool needs_all_terms,
                                                   const pattern_options& options);

}  // namespace troupe
