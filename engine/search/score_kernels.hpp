#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/index/doc_bitset.hpp"

// The vector loops of scoring. All arrays are `block_array`s.
namespace troupe::kernels {

/// Replaces each impact with its BM25 score.
void saturate(float weight, std::size_t count, float* impacts) noexcept;

/// Writes the places, from `first` up to `end`, of the frequencies that are at least `least`.
std::size_t select_frequent(const std::uint32_t* frequencies, std::size_t first, std::size_t end,
                            std::uint32_t least, std::uint32_t* places) noexcept;

}  // namespace troupe::kernels
