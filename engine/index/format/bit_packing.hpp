#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "engine/index/format/bytes.hpp"

// Numbers of one width, one after another from the lowest bit up, so that any can be read alone.
namespace troupe {

/// Postings and columns are packed this many documents at a time.
inline constexpr std::size_t block_size = 128;

/// One unaligned 64-bit read holds at least this many bits from any starting bit.
inline constexpr unsigned bits_per_read = 56;

[[nodiscard]] constexpr unsigned bits_for(std::uint64_t greatest) noexcept {
  const auto bits = static_cast<unsigned>(std::bit_width(greatest));
  return bits > bits_per_read ? 64 : bits;
}

[[nodiscard]] constexpr std::size_t packed_size(std::size_t count, unsigned bits) noexcept {
  return (count * bits + 7) / 8;
}

/// Writes `packed_size(count, bits)` bytes, may spoil the eight after them, and returns their end.
template <class Number>
char* pack(const Number* values, std::size_t count, unsigned bits, char* out) noexcept {
  char* const end = out + packed_size(count, bits);
  if (bits == 64) {
    std::memcpy(out, values, count * sizeof(Number));
  } else if (bits > 0) {
    std::uint64_t pending = 0;
    unsigned filled = 0;
    for (std::size_t i = 0; i < count; ++i) {
      pending |= static_cast<std::uint64_t>(values[i]) << filled;
      filled += bits;
      std::memcpy(out, &pending, sizeof pending);
      out += filled / 8;
      pending >>= filled & ~7U;
      filled %= 8;
    }
  }
  return end;
}

/// Packed numbers in mapped memory. Reads up to eight bytes past their end.
struct packed_numbers {
  const char* data;
  unsigned bits;

  /// Number `index` in the lowest bits, and those that follow it above.
  [[nodiscard]] std::uint64_t from(std::size_t index) const noexcept {
    const std::size_t bit = index * bits;
    return load<std::uint64_t>(data + bit / 8) >> (bit % 8);
  }

  /// Needs `bits` to be under 64.
  [[nodiscard]] std::uint32_t operator[](std::size_t index) const noexcept {
    return static_cast<std::uint32_t>(from(index) & ((std::uint64_t{1} << bits) - 1));
  }

  /// For running totals: the total before `index`.
  [[nodiscard]] std::uint32_t before(std::size_t index) const noexcept {
    const auto any = static_cast<std::uint32_t>(index != 0);
    return (*this)[index - any] & (0 - any);
  }
};

}  // namespace troupe
