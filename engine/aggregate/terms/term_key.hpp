#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// A bucket's key is bytes that sort as its value does, and that mean the same in every index.
//
//   term   := its own bytes
//   number := (the key of the nearest double, in eight bytes) (what an integer differs by, in two)
//   tuple  := ((a term or a number, with 0 written as 0 1) 0 0)*
namespace troupe::aggregate {

struct value_kind;

/// A double, or any integer of 64 bits, signed or not.
struct term_number {
  [[nodiscard]] static term_number of(std::int64_t integer) noexcept;
  [[nodiscard]] static term_number of(std::uint64_t integer) noexcept;
  /// `key` is a column's, but in milliseconds for any date.
  [[nodiscard]] static term_number of_key(const value_kind& kind, std::int64_t key) noexcept;
  /// Throws unless `bytes` is a number.
  [[nodiscard]] static term_number decode(std::string_view bytes);
  void encode(std::string& out) const;

  [[nodiscard]] bool is_beyond_signed() const noexcept {
    return nearest > 0x1p63 || (nearest == 0x1p63 && rest >= 0);
  }
  /// The integer, modulo 2 to the 64th.
  [[nodiscard]] std::uint64_t bits() const noexcept;

  double nearest = 0;
  std::int16_t rest = 0;
};

void append_key_part(std::string& tuple, std::string_view part);
/// Throws unless `tuple` is one.
[[nodiscard]] std::vector<std::string> key_parts(std::string_view tuple);

}  // namespace troupe::aggregate
