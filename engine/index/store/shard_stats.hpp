#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace troupe {

/// What a shard measures. The counts and times start from zero when it opens.
enum class shard_stat : std::uint8_t {
  docs,
  deleted_docs,
  store_bytes,
  segments,
  buffer_bytes,
  indexed,
  index_nanos,
  index_failures,
  deletes,
  noop_updates,
  throttled_nanos,
  gets_found,
  gets_found_nanos,
  gets_missing,
  gets_missing_nanos,
  refreshes,
  refresh_nanos,
  refresh_listeners,
  flushes,
  periodic_flushes,
  flush_nanos,
  running_merges,
  running_merge_docs,
  running_merge_bytes,
  merges,
  merge_nanos,
  merged_docs,
  merged_bytes,
  log_operations,
  log_bytes,
  count,
};

template <class Number>
class shard_stat_table {
public:
  [[nodiscard]] Number& operator[](shard_stat stat) noexcept {
    return values_[static_cast<std::size_t>(stat)];
  }
  [[nodiscard]] const Number& operator[](shard_stat stat) const noexcept {
    return values_[static_cast<std::size_t>(stat)];
  }

  template <class Other>
  shard_stat_table& operator+=(const shard_stat_table<Other>& other) noexcept {
    for (std::size_t i = 0; i < values_.size(); ++i)
      values_[i] += other[static_cast<shard_stat>(i)];
    return *this;
  }

private:
  std::array<Number, static_cast<std::size_t>(shard_stat::count)> values_{};
};

using shard_stats = shard_stat_table<std::int64_t>;
using shard_counters = shard_stat_table<std::atomic<std::int64_t>>;

}  // namespace troupe
