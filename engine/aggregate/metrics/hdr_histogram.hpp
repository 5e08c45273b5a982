#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "engine/aggregate/memory.hpp"
#include "engine/aggregate/partial.hpp"

namespace troupe::aggregate {

/// Counts values in the cells of Gil Tene's HdrHistogram, which tell apart a given number of
/// decimal digits. Keeps only the cells in use. Has the interface of `t_digest`.
class hdr_histogram {
public:
  /// `digits` is at most 5.
  hdr_histogram(memory_account& memory, unsigned digits);

  /// Throws a 400 for a negative value.
  void add(double value, std::size_t batch) { add(std::span{&value, 1}, batch); }
  void add(std::span<const double> values, std::size_t batch);
  void add(partial_reader& in);
  void write(partial_writer& out);

  /// The top of the cell that holds the value at this share of the order.
  [[nodiscard]] double quantile(double share);
  /// Counts the cell of `value` too.
  [[nodiscard]] double share_below(double value);

private:
  /// The leading bits of a double.
  using cell = std::uint32_t;

  [[nodiscard]] cell cell_of(double value) const noexcept;
  [[nodiscard]] double bottom_of(cell place) const noexcept;
  /// Leaves nothing waiting, and each cell once and in order.
  void settle();

  counted_vector<cell> waiting_;
  counted_vector<std::pair<cell, std::int64_t>> counts_;
  /// Those at the front of `counts_` that `settle` has left.
  std::size_t settled_ = 0;
  std::int64_t total_ = 0;
  unsigned dropped_bits_;
};

}  // namespace troupe::aggregate
