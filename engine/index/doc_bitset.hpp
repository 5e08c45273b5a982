#pragma once

#include <algorithm>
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

/// The documents from `from` up to but not including `to`.
struct doc_range {
  doc_id from = 0;
  doc_id to = 0;

  [[nodiscard]] bool empty() const noexcept { return from >= to; }
  [[nodiscard]] doc_id size() const noexcept { return empty() ? 0 : to - from; }
  [[nodiscard]] bool covers(doc_range other) const noexcept {
    return from <= other.from && other.to <= to;
  }
  [[nodiscard]] doc_range within(doc_range other) const noexcept {
    return {std::max(from, other.from), std::min(to, other.to)};
  }
};

[[nodiscard]] constexpr std::size_t words_for(std::size_t bits) noexcept {
  return (bits + 63) / 64;
}

[[nodiscard]] inline bool test_bit(const std::uint64_t* words, std::size_t bit) noexcept {
  return (words[bit / 64] >> (bit % 64) & 1) != 0;
}

inline void set_bit(std::uint64_t* words, std::size_t bit) noexcept {
  words[bit / 64] |= std::uint64_t{1} << (bit % 64);
}

/// The lowest `count` bits, or all 64.
[[nodiscard]] constexpr std::uint64_t low_bits(std::size_t count) noexcept {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// Sets the bits from `from` up to but not including `to`.
inline void set_bits(std::uint64_t* words, std::size_t from, std::size_t to) noexcept {
  if (from >= to)
    return;
  const std::size_t first = from / 64;
  const std::size_t last = (to - 1) / 64;
  const std::uint64_t head = ~low_bits(from % 64);
  const std::uint64_t tail = low_bits(to - last * 64);
  words[first] |= first == last ? head & tail : head;
  if (first < last) {
    std::fill(words + first + 1, words + last, ~std::uint64_t{0});
    words[last] |= tail;
  }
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

  /// Visits the documents in ascending order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t index = 0; index < words_.size(); ++index)
      for (std::uint64_t word = words_[index]; word != 0; word &= word - 1)
        visit(static_cast<doc_id>(index * 64) + static_cast<doc_id>(std::countr_zero(word)));
  }

  [[nodiscard]] std::span<const std::uint64_t> words() const noexcept { return words_; }
  [[nodiscard]] std::span<std::uint64_t> words() noexcept { return words_; }

private:
  std::vector<std::uint64_t> words_;
};

}  // namespace troupe
