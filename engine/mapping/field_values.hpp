#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/mapping/field_mapping.hpp"

// From the text of a value to its indexed form, for documents and queries alike.
namespace troupe {

class json_value;
class json_writer;
struct geo_point;

/// A decimal number cut toward zero, with no loss of digits.
struct whole_number {
  /// Saturates.
  std::int64_t value = 0;
  /// The sign of what was cut off: -1, 0 or 1.
  int remainder = 0;
  bool overflowed = false;
};

/// Nothing unless `text` is a decimal number, with or without an exponent.
[[nodiscard]] std::optional<whole_number> try_parse_whole(std::string_view text) noexcept;

/// A bound or a sort value is not rounded to a half float, but compared with it as a float.
[[nodiscard]] constexpr field_type compared_as(field_type type) noexcept {
  return type == field_type::float16 ? field_type::float32 : type;
}

/// As `try_parse_whole`, but `value` is the key of the nearest `unsigned_long`.
[[nodiscard]] std::optional<whole_number> try_parse_unsigned(std::string_view text) noexcept;

/// The nearest integer, or the greater of two. Saturates.
[[nodiscard]] std::int64_t rounded_half_up(double number) noexcept;

/// The decimal that `number` is printed as, with more digits than a double has.
[[nodiscard]] long double as_spelled(double number);

[[nodiscard]] constexpr bool is_number(field_type type) noexcept {
  return has_keys(type) && !is_date(type) && type != field_type::boolean;
}

/// `value`, or the field's `null_value` if it counts as null. Null if there is nothing to index.
[[nodiscard]] const json_value* value_to_index(const field_mapping& field,
                                               const json_value& value) noexcept;

/// Whether `ignore_above` drops it.
[[nodiscard]] bool is_too_long(const field_mapping& field, std::string_view keyword) noexcept;

/// Writes a key as near as can be to how a document gave it: for stored fields and `fields`.
void write_given_key(json_writer& out, const field_mapping& field, std::int64_t key,
                     const date_format* format = nullptr);

/// What the multi-fields of a point take: its geohash. Nothing for null or a malformed point.
[[nodiscard]] std::optional<json_document> geohash_value(const field_mapping& field,
                                                         const json_value& value);

/// `lat, lon`.
[[nodiscard]] std::string spell_point(const geo_point& point);

// The rest throw a 400 for a value that does not fit.

[[nodiscard]] whole_number parse_whole(std::string_view text);
/// The key of the nearest value that a real type can hold, which must be finite.
[[nodiscard]] std::int64_t parse_real_key(field_type type, std::string_view text);
/// The key of an `unsigned_long`.
[[nodiscard]] std::int64_t parse_unsigned_key(std::string_view text);
[[nodiscard]] std::int64_t parse_scaled_key(const field_mapping& field, std::string_view text);
[[nodiscard]] bool parse_truth(std::string_view text);

/// The key that a document's `value` has in `field`.
[[nodiscard]] std::int64_t parse_key(const field_mapping& field, const json_value& value);

/// A document's point. `ignore_malformed` brings one that is out of range into it.
[[nodiscard]] geo_point parse_point(const field_mapping& field, const json_value& value);

/// The term for an address, or for a keyword: after any normalizer, and with any `term_prefix`.
[[nodiscard]] std::string parse_term(const field_mapping& field, std::string_view text);

[[nodiscard]] constexpr std::string_view boolean_term(bool truth) noexcept {
  return truth ? "T" : "F";
}

}  // namespace troupe
