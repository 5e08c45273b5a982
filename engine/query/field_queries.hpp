#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/base/date_format.hpp"
#include "engine/query/query_parser.hpp"

// How each type of field answers for a value, a set of values or a range. Each function throws a
// 400 if the field cannot be searched so, or a value does not fit it.
namespace troupe {

/// A value in a query.
struct operand {
  [[nodiscard]] static operand from(const json_value& value) {
    return {value.as_text(), value.is(json_kind::number)};
  }

  std::string_view text;
  bool is_number = false;
};

struct range_bound {
  /// Nothing leaves this end open.
  std::optional<operand> value{};
  bool inclusive = true;
};

struct value_range {
  range_bound lower{};
  range_bound upper{};
  /// For dates: a format in place of the field's, and the zone of dates that name none.
  std::optional<date_format> format{};
  std::optional<absl::TimeZone> zone{};
  /// For fields that hold ranges.
  range_relation_query::relation relation = range_relation_query::relation::intersects;
};

class query_reader;

void require_searchable(const field_mapping& field);

/// Whether all documents have one value, as in `_index` and a `constant_keyword`.
[[nodiscard]] constexpr bool is_constant(field_type type) noexcept {
  return type == field_type::index_name || type == field_type::constant_keyword;
}
/// That value. Nothing if the mapping has yet to be given it.
[[nodiscard]] std::optional<std::string_view> constant_of(const field_mapping& field,
                                                          const query_context& context);

/// Scored by BM25 in an indexed text, keyword or boolean field. Otherwise constant.
[[nodiscard]] query equal_to(const field_mapping& field, operand value,
                             const query_context& context);
[[nodiscard]] query equal_to_any(const field_mapping& field, std::span<const operand> values,
                                 const query_context& context);
[[nodiscard]] query within(const field_mapping& field, const value_range& range,
                           const query_context& context);
/// `within`, for a field that holds ranges.
[[nodiscard]] query related_to(const field_mapping& field, const value_range& range,
                               const query_context& context);
[[nodiscard]] query has_value(const field_mapping& field);
/// The `exists` query: `name` is that of a field or an object, or a pattern.
[[nodiscard]] query has_value_under(query_reader& reader, std::string_view name);

/// Matches what any of `alternatives` does, with a constant score.
[[nodiscard]] query any_of(std::vector<query> alternatives);

}  // namespace troupe
