#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/mapping/field_mapping.hpp"

// A bound is bytes that order as its value does: an address, or a key with the most significant
// byte first. The term of a range is its lower bound and then its upper one, both included. The
// parameter `bounds` is either of the hidden fields that hold a range field's bounds.
namespace troupe {

class json_value;

[[nodiscard]] std::string bound_of_key(std::int64_t key);
[[nodiscard]] std::int64_t key_of_bound(std::string_view bound) noexcept;

/// What stands for an open end.
[[nodiscard]] std::string extreme_bound(const field_mapping& bounds, bool greatest);

/// Moves to the next greater or smaller value. False if there is none.
[[nodiscard]] bool step_bound(std::string& bound, bool upward) noexcept;

/// The number or address. A date is milliseconds.
[[nodiscard]] std::string spell_bound(const field_mapping& bounds, std::string_view bound);

/// Reads one end of a document's range. Throws a 400.
[[nodiscard]] std::string parse_bound(const field_mapping& bounds, const json_value& value);

struct closed_range {
  std::string lower;
  std::string upper;
};

/// Reads a document's value, such as `{"gte":1,"lt":5}` or `"10.0.0.0/8"`. Throws a 400.
[[nodiscard]] closed_range parse_range(const field_mapping& field, const json_value& value);

}  // namespace troupe
