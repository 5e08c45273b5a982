#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/number_key.hpp"

// Between the values that users write and read, and the keys and terms that columns hold. A type
// has keys if `has_keys` says so, and otherwise terms. Each function that parses throws a 400.
namespace troupe {

class json_value;
class json_writer;

/// The type of that name, as for `unmapped_type`.
[[nodiscard]] std::optional<field_type> field_type_named(std::string_view name) noexcept;

/// Throws Elasticsearch's error unless the field has a column to sort or collapse by.
void require_sortable(const field_mapping& field);

/// The key by which a document without a value sorts, unless the request gives another.
[[nodiscard]] constexpr std::int64_t missing_key(field_type type, bool descending,
                                                 bool missing_first) noexcept {
  return extreme_key(type == field_type::boolean ? field_type::int32 : type,
                     descending == missing_first);
}

inline constexpr std::int64_t nanos_per_milli = 1'000'000;

/// A value where doubles are wanted, as in score functions. Any date is then in milliseconds.
[[nodiscard]] inline double as_double(const field_mapping& field, std::int64_t key) noexcept {
  return number_of_key(field, field.type == field_type::date_nanos ? key / nanos_per_milli : key);
}

/// Reads a value of `search_after` or `missing`: whatever `write_sort_key` prints, and a date in
/// `format`, or in the field's own if that is null. Gives a key of `type`, or else of the field's.
[[nodiscard]] std::int64_t parse_sort_key(const field_mapping& field, const json_value& value,
                                          const date_format* format = nullptr,
                                          std::optional<field_type> type = std::nullopt);
[[nodiscard]] std::string parse_sort_term(const field_mapping& field, const json_value& value);

/// As in a hit's `sort`: booleans are numbers, and so are dates unless there is a `format`.
void write_sort_key(json_writer& out, field_type type, std::int64_t key,
                    const date_format* format = nullptr);
/// As in a hit's `fields`: a date is text in `format`, or in the field's own if that is null.
void write_field_key(json_writer& out, const field_mapping& field, std::int64_t key,
                     const date_format* format = nullptr);
/// For both `sort` and `fields`.
void write_term(json_writer& out, field_type type, std::string_view term);

}  // namespace troupe
