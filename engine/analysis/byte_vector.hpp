#pragma once

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>

// Sixteen bytes of text at a time, in instructions that every supported processor has.
namespace troupe::byte_vector {

namespace hn = hwy::HWY_NAMESPACE;

/// Signed, so that the bytes of characters outside ASCII are negative.
using tag = hn::Full128<std::int8_t>;
using vector = hn::Vec<tag>;
using mask = hn::Mask<tag>;

inline constexpr std::size_t size = 16;

inline vector splat(char byte) {
  return hn::Set(tag{}, static_cast<std::int8_t>(byte));
}

inline vector load(const char* bytes) {
  return hn::LoadU(tag{}, reinterpret_cast<const std::int8_t*>(bytes));
}

inline void store(vector values, char* bytes) {
  hn::StoreU(values, tag{}, reinterpret_cast<std::int8_t*>(bytes));
}

inline mask equal(vector values, char byte) {
  return hn::Eq(values, splat(byte));
}

inline mask between(vector values, char first, char last) {
  return hn::And(hn::Gt(values, splat(static_cast<char>(first - 1))),
                 hn::Lt(values, splat(static_cast<char>(last + 1))));
}

inline mask outside_ascii(vector values) {
  return hn::Lt(values, hn::Zero(tag{}));
}

/// One bit for each byte, the first in the lowest.
inline std::uint64_t bits(mask chosen) {
  std::array<std::uint8_t, 8> stored{};
  hn::StoreMaskBits(tag{}, chosen, stored.data());
  return stored[0] | std::uint64_t{stored[1]} << 8;
}

}  // namespace troupe::byte_vector
