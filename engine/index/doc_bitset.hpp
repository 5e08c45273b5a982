#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace troupe {

/// A document's number in a segment or, after adding the segment's base, in a view.
using doc_id = std::uint32_t;
inline constexpr doc_id no_doc = std::numeric_limits<std::int32_t>::max();

[[nodiscard]] constexpr std::size_t words_for(std::size_t bits) noexcept {
  return (bits + 63) / 64;
}

[[nodiscard]] inline bool test_bit(const std::uint64_t* words, std::size_t bit) noexcept {
  return (words[bit / 64] >> (bit % 64) & 1) != 0;
}

inline void set_bit(std::uint64_t* words, std::size_t bit) noexcept {
  words[bit / 64] |= std::uint64_t{1} << (bit % 64);
}

/// A set of a segment's documents, one bit each.
class doc_bitset {
public:
  explicit doc_bitset(doc_id doc_count) : words_(words_for(doc_count)) {}

  [[nodiscard]] bool contains(doc_id doc) const noexcept { return test_bit(words_.data(), doc); }
  void insert(doc_id doc) noexcept { set_bit(words_.data(), doc); }

  [[nodiscard]] doc_id count() const noexcept {
    doc_id total = 0;
    for (const std::uint64_t word : words_)
      total += static_cast<doc_id>(std::popcount(word));
    return total;
  }

  [[nodiscard]] std::span<const std::uint64_t> words() const noexcept { return words_; }
  [[nodiscard]] std::span<std::uint64_t> words() noexcept { return words_; }

private:
  std::vector<std::uint64_t> words_;
};

}  // namespace troupe
