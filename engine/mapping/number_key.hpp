#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "engine/mapping/field_mapping.hpp"

// A key is an integer that orders as the value does. Integers are their own keys, dates are
// milliseconds or nanoseconds, and booleans are 0 and 1. A half float has the key of the float that
// equals it, and a scaled float's is the rounded product with its factor.
namespace troupe {

[[nodiscard]] constexpr std::int64_t double_key(double value) noexcept {
  const auto bits = std::bit_cast<std::int64_t>(value);
  return bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits;
}

[[nodiscard]] constexpr double double_of_key(std::int64_t key) noexcept {
  return std::bit_cast<double>(key < 0 ? key ^ std::numeric_limits<std::int64_t>::max() : key);
}

[[nodiscard]] constexpr std::int64_t float_key(float value) noexcept {
  const auto bits = std::bit_cast<std::int32_t>(value);
  return bits < 0 ? bits ^ std::numeric_limits<std::int32_t>::max() : bits;
}

[[nodiscard]] constexpr float float_of_key(std::int64_t key) noexcept {
  const auto bits = static_cast<std::int32_t>(key);
  return std::bit_cast<float>(bits < 0 ? bits ^ std::numeric_limits<std::int32_t>::max() : bits);
}

[[nodiscard]] constexpr std::int64_t unsigned_key(std::uint64_t value) noexcept {
  return static_cast<std::int64_t>(value) ^ std::numeric_limits<std::int64_t>::min();
}

[[nodiscard]] constexpr std::uint64_t unsigned_of_key(std::int64_t key) noexcept {
  return static_cast<std::uint64_t>(key ^ std::numeric_limits<std::int64_t>::min());
}

/// The number that a key of this type stands for, before any scaling.
[[nodiscard]] constexpr double number_of_key(field_type type, std::int64_t key) noexcept {
  if (type == field_type::float64)
    return double_of_key(key);
  if (type == field_type::uint64)
    return static_cast<double>(unsigned_of_key(key));
  return is_real(type) ? float_of_key(key) : static_cast<double>(key);
}

/// The number that a key stands for in `field`.
[[nodiscard]] inline double number_of_key(const field_mapping& field, std::int64_t key) noexcept {
  const double number = number_of_key(field.type, key);
  return field.type == field_type::scaled_float ? number * (1 / field.scaling_factor) : number;
}

/// The whole part of `number`, or the nearest integer that 64 bits hold.
[[nodiscard]] constexpr std::int64_t saturated_integer(double number) noexcept {
  if (number >= 0x1p63)
    return std::numeric_limits<std::int64_t>::max();
  return number > -0x1p63 ? static_cast<std::int64_t>(number)
                          : std::numeric_limits<std::int64_t>::min();
}

/// What stands for a missing value in a sort: the type's greatest or least key.
[[nodiscard]] constexpr std::int64_t extreme_key(field_type type, bool greatest) noexcept {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  if (type == field_type::float64)
    return double_key(greatest ? infinity : -infinity);
  if (is_real(type))
    return float_key(greatest ? infinity : -infinity);
  if (is_integral(type) && type != field_type::int64)
    return greatest ? std::numeric_limits<std::int32_t>::max()
                    : std::numeric_limits<std::int32_t>::min();
  return greatest ? std::numeric_limits<std::int64_t>::max()
                  : std::numeric_limits<std::int64_t>::min();
}

}  // namespace troupe
