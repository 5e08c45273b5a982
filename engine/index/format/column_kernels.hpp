#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/index/format/column.hpp"

// The vector loops that decode columns. `kernels.cpp` compiles them for every instruction set.
namespace troupe::kernels {

/// How many elements these may read or write past the end of an array.
inline constexpr std::size_t column_spill = 8;

// Each of these two needs blocks in which every document has one value.
void unpack_values(const column& source, doc_range docs, std::int64_t* out) noexcept;
void gather_values(const column& source, std::span<const doc_id> docs, std::int64_t* out) noexcept;

// From keys to the numbers that they stand for.
void widen_integers(std::span<const std::int64_t> keys, double factor, double* out) noexcept;
void widen_floats(std::span<const std::int64_t> keys, double* out) noexcept;

}  // namespace troupe::kernels
