#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "engine/aggregate/collector.hpp"

namespace troupe::aggregate {

/// What has a slot after those of the filters themselves.
enum class further_slots : std::uint8_t {
  none,
  /// One for the documents that match no filter.
  others,
  /// One for each pair: the first filter with each later one, then the second, and so on. Empty
  /// buckets are not written.
  pairs,
};

[[nodiscard]] std::uint32_t slots_for_filters(std::size_t filters, further_slots further) noexcept;

/// A `slot_collector` that puts documents in the slot of each query that they match.
[[nodiscard]] std::unique_ptr<collector> make_filter_collector(
    const aggregation& node, std::span<const json_value* const> clauses, further_slots further,
    shard_scope& shard);

}  // namespace troupe::aggregate
