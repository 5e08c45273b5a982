#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/aggregate/memory.hpp"
#include "engine/aggregate/partial.hpp"

namespace troupe::aggregate {

/// Some values that are neighbours in ascending order.
struct centroid {
  double mean;
  /// How many they are.
  double weight;
  /// Whether they are all equal.
  bool is_exact;
};

/// Dunning's t-digest: a distribution as centroids, which are the smaller the nearer they lie to
/// either end. Exact while it has at most 20 distinct values for each unit of compression.
class t_digest {
public:
  /// `compression` is brought into the range from 20 to 65,536.
  t_digest(memory_account& memory, double compression);

  /// Values wait until there are `batch` of them. Larger batches take less time for each value.
  void add(double value, std::size_t batch) {
    waiting_.push_back(value);
    if (waiting_.size() >= batch) [[unlikely]]
      settle();
  }
  void add(std::span<const double> values, std::size_t batch);
  /// Adds what `write` wrote.
  void add(partial_reader& in);
  void write(partial_writer& out);

  /// The value at this share of the way from the first to the last, between its two neighbours.
  /// These three give NaN if there are no values.
  [[nodiscard]] double quantile(double share);
  /// The share of the values that lie below `value`.
  [[nodiscard]] double share_below(double value);
  [[nodiscard]] double median_absolute_deviation();

private:
  /// Leaves nothing waiting, and the centroids in order and few.
  void settle();
  void compress();
  [[nodiscard]] std::size_t most_centroids() const noexcept;

  counted_vector<double> waiting_;
  counted_vector<centroid> centroids_;
  /// Those at the front of `centroids_` that `settle` has left.
  std::size_t settled_ = 0;
  double compression_;
  double total_ = 0;
};

}  // namespace troupe::aggregate
