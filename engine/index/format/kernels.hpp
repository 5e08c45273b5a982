#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/index/doc_bitset.hpp"
#include "engine/index/format/bit_packing.hpp"

// The vector loops that read segments, each compiled for every instruction set.
namespace troupe {

/// Room for a block, and for what a kernel's last vector spills past it.
template <class T>
using block_array = std::array<T, block_size + 16>;

namespace kernels {

/// `out[i] = first + i - shortfalls[i]`.
void unpack_docs(packed_numbers shortfalls, std::size_t count, doc_id first, doc_id* out) noexcept;

/// `out[i] = 1 + totals[i] - totals[i - 1]`.
void unpack_frequencies(packed_numbers totals, std::size_t count, std::uint32_t* out) noexcept;

/// Sets, in two words, the bits of those numbers that lie from `min` to `max`. They must be
/// narrower than 32 bits.
void mark_between(packed_numbers numbers, std::size_t count, std::uint32_t min, std::uint32_t max,
                  std::uint64_t* out) noexcept;

/// For each of `docs`, writes the place of the first document of `block` that is not lower.
/// `block` is ascending, padded with `no_doc` to `block_size`, and ends no lower than `docs`.
void locate(const doc_id* block, std::span<const doc_id> docs, std::uint32_t* out) noexcept;

struct listed_bits {
  std::size_t docs;
  std::size_t words;
};

/// Lists the set bits of as many whole words as fit in a block. Bit 0 stands for `first`.
listed_bits list_bits(std::span<const std::uint64_t> words, doc_id first, doc_id* out) noexcept;

[[nodiscard]] std::size_t count_bits(std::span<const std::uint64_t> words) noexcept;
void unite(std::span<std::uint64_t> words, const std::uint64_t* other) noexcept;
/// Returns whether any bit is left.
bool intersect(std::span<std::uint64_t> words, const std::uint64_t* other) noexcept;
void subtract(std::span<std::uint64_t> words, const std::uint64_t* other) noexcept;

}  // namespace kernels
}  // namespace troupe
