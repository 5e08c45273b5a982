#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "engine/mapping/field_mapping.hpp"

// A norm is a field's length in one byte, rounded down as Lucene rounds it. BM25 depends on a
// document only through its impact: the term's frequency times a factor for the norm.
namespace troupe {

/// The norm of every document in a field that keeps none.
inline constexpr std::uint8_t omitted_norm = 1;

[[nodiscard]] constexpr std::uint8_t encode_norm(std::uint32_t length) noexcept {
  if (length < 32)
    return static_cast<std::uint8_t>(length);
  const std::uint32_t rest = length - 24;
  const auto shift = static_cast<std::uint32_t>(std::bit_width(rest)) - 4;
  return static_cast<std::uint8_t>(24 + (((shift + 1) << 3) | ((rest >> shift) & 7)));
}

[[nodiscard]] constexpr std::uint32_t decode_norm(std::uint8_t norm) noexcept {
  if (norm < 32)
    return norm;
  const std::uint32_t bits = norm - 24U;
  return 24 + ((8 | (bits & 7)) << ((bits >> 3) - 1));
}

/// The order of operations is Lucene's, which fixes the low bits of every score.
[[nodiscard]] constexpr float norm_factor(float length, bm25_parameters parameters,
                                          float average_length) noexcept {
  return 1 / (parameters.k1 * ((1 - parameters.b) + parameters.b * length / average_length));
}

using norm_factors = std::array<float, 256>;

[[nodiscard]] inline norm_factors make_norm_factors(bm25_parameters parameters,
                                                    float average_length) noexcept {
  static constexpr norm_factors lengths = [] {
    norm_factors all{};
    for (std::size_t norm = 0; norm < all.size(); ++norm)
      all[norm] = static_cast<float>(decode_norm(static_cast<std::uint8_t>(norm)));
    return all;
  }();
  norm_factors factors;
  for (std::size_t norm = 0; norm < factors.size(); ++norm)
    factors[norm] = norm_factor(lengths[norm], parameters, average_length);
  return factors;
}

/// An impact under the default parameters and the segment's own average length, rounded up to a
/// byte. A search stretches it into a bound for whatever parameters and statistics it has.
using impact_level = std::uint8_t;
inline constexpr impact_level top_impact_level = 255;

[[nodiscard]] inline impact_level level_of(float impact) noexcept {
  return static_cast<impact_level>(std::ceil(top_impact_level * (impact / (impact + 1.0))));
}

[[nodiscard]] inline float greatest_impact(impact_level level) noexcept {
  return level == top_impact_level
             ? std::numeric_limits<float>::infinity()
             : static_cast<float>(level) / static_cast<float>(top_impact_level - level);
}

}  // namespace troupe
