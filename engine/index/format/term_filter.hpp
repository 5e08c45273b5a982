#pragma once

#include <cstdint>
#include <string_view>

// A Bloom filter in which a term's bits all lie in one word. Every write asks each segment for its
// id, and nearly all say no after one memory read.
namespace troupe {

/// At 16 bits a term, under one absent term in a hundred passes.
inline constexpr std::uint64_t terms_per_filter_word = 4;

[[nodiscard]] std::uint64_t term_hash(std::string_view term) noexcept;

[[nodiscard]] constexpr std::uint64_t filter_word(std::uint64_t hash,
                                                  std::uint64_t words) noexcept {
  return (hash >> 32) * words >> 32;
}

[[nodiscard]] constexpr std::uint64_t filter_bits(std::uint64_t hash) noexcept {
  const auto bit = [hash](unsigned shift) { return std::uint64_t{1} << (hash >> shift & 63); };
  return bit(0) | bit(6) | bit(12) | bit(18) | bit(24);
}

}  // namespace troupe
