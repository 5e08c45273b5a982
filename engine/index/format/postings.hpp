#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "engine/index/doc_bitset.hpp"
#include "engine/index/format/bit_packing.hpp"
#include "engine/index/format/kernels.hpp"
#include "engine/index/format/norms.hpp"
#include "engine/index/format/section.hpp"
#include "engine/mapping/field_mapping.hpp"

// The documents that hold one term. Nothing is stored as a difference from its neighbour, so any
// document, frequency or position can be read without decoding the others.
//
//   list  := block* [bitmap [ranks]] (last document of each block) (header of each block) level
//   block := [shortfalls] [running total of each frequency less one] [positions]
//
// A shortfall is how far a document lies below where it would be if those after it in its block
// were consecutive. A common term also has a bitmap of the whole segment, with the number of
// documents before every 128 bits if it has frequencies; its crowded blocks need no shortfalls.
namespace troupe {

/// Where a list lies in its section.
struct postings_place {
  std::uint64_t offset = 0;
  /// Zero if the list is just one document number, kept in the term dictionary.
  std::uint32_t size = 0;
  doc_id doc_count = 0;
  bool has_bitmap = false;
};

struct postings_header {
  std::uint32_t offset;
  std::uint16_t doc_bits : 5;
  std::uint16_t frequency_bits : 5;
  std::uint16_t position_bits : 5;
  std::uint16_t only_in_bitmap : 1;
  impact_level level;
  std::uint8_t least_norm;
};
static_assert(sizeof(postings_header) == 8);

inline constexpr std::size_t bits_per_rank = 128;

/// A block is crowded if it ends within this many documents of the one before it.
inline constexpr std::size_t crowded_block_span = 8 * block_size;

/// A term's positions in one document, ascending.
struct position_list {
  packed_numbers block;
  std::uint32_t first;
  std::uint32_t size;

  [[nodiscard]] std::uint32_t operator[](std::size_t index) const noexcept {
    return block[first + index];
  }
};

/// Reads a list. A posting's rank is its place in the list. Cheap to copy; borrows the segment.
class postings {
public:
  postings(const section_reader& section, const postings_place& place, postings_detail detail,
           doc_id segment_docs);

  [[nodiscard]] doc_id doc_count() const noexcept { return doc_count_; }
  [[nodiscard]] std::size_t block_count() const noexcept {
    return (doc_count_ + block_size - 1) / block_size;
  }
  [[nodiscard]] std::size_t docs_in(std::size_t block) const noexcept {
    return std::min(block_size, doc_count_ - block * block_size);
  }
  [[nodiscard]] doc_id last_doc(std::size_t block) const noexcept {
    return load<doc_id>(last_docs_, block);
  }
  [[nodiscard]] postings_header header(std::size_t block) const noexcept {
    return load<postings_header>(headers_, block);
  }
  /// The highest level of any block.
  [[nodiscard]] impact_level level() const noexcept { return level_; }
  /// Null unless the term is common.
  [[nodiscard]] const std::uint64_t* bitmap() const noexcept { return bitmap_; }

  /// The first block from `start` on whose last document is at least `doc`, or `block_count()`.
  [[nodiscard]] std::size_t find_block(doc_id doc, std::size_t start) const noexcept {
    return start >= block_count() || last_doc(start) >= doc ? start : search_blocks(doc, start);
  }

  /// The sum of all frequencies. Reads one number of each block.
  [[nodiscard]] std::uint64_t total_frequency() const noexcept;

  /// Both fill a `block_array`.
  void read_docs(std::size_t block, doc_id* out) const noexcept;
  void read_frequencies(std::size_t block, std::uint32_t* out) const noexcept;

  template <class Visit>
  void for_each_doc(Visit visit) const {
    block_array<doc_id> docs;
    for (std::size_t block = 0; block < block_count(); ++block) {
      read_docs(block, docs.data());
      std::for_each_n(docs.begin(), docs_in(block), visit);
    }
  }

  void prefetch_docs(std::size_t block) const noexcept {
    const char* first = data_ + header(block).offset;
    for (std::size_t line = 0; line < 4; ++line)
      __builtin_prefetch(first + line * 64);
  }

  /// Needs frequencies and a bitmap that holds `doc`.
  [[nodiscard]] std::uint32_t rank_in_bitmap(doc_id doc) const noexcept {
    const std::size_t word = doc / 64;
    const std::uint64_t earlier = bitmap_[word & ~std::size_t{1}] & (0 - (word & 1));
    const std::uint64_t below = bitmap_[word] & ((std::uint64_t{1} << doc % 64) - 1);
    return load<std::uint32_t>(ranks_, doc / bits_per_rank) +
           static_cast<std::uint32_t>(std::popcount(earlier) + std::popcount(below));
  }

  [[nodiscard]] std::uint32_t frequency(std::uint32_t rank) const noexcept {
    const packed_numbers totals = frequency_totals(rank / block_size);
    return totals[rank % block_size] - totals.before(rank % block_size) + 1;
  }

  [[nodiscard]] position_list positions(std::uint32_t rank) const noexcept {
    const std::size_t block = rank / block_size;
    const std::uint32_t place = rank % block_size;
    const packed_numbers totals = frequency_totals(block);
    const std::uint32_t before = totals.before(place);
    return {{totals.data + packed_size(docs_in(block), totals.bits), header(block).position_bits},
            before + place,
            totals[place] - before + 1};
  }

private:
  [[nodiscard]] std::size_t search_blocks(doc_id doc, std::size_t start) const noexcept;

  [[nodiscard]] packed_numbers frequency_totals(std::size_t block) const noexcept {
    const postings_header found = header(block);
    return {data_ + found.offset + packed_size(docs_in(block), found.doc_bits),
            found.frequency_bits};
  }

  const char* data_;
  const char* last_docs_;
  const char* headers_;
  const char* ranks_ = nullptr;
  const std::uint64_t* bitmap_ = nullptr;
  doc_id doc_count_;
  impact_level level_ = top_impact_level;
};

}  // namespace troupe
