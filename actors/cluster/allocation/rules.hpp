#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "actors/cluster/allocation/chart.hpp"

// Where a copy may go, and where it should. Placing and explaining both ask here.
namespace troupe::allocation {

enum class obstacle : std::uint8_t { none, down, doubtful, holds_no_data, has_copy, filtered };

/// What keeps a new copy of the shard off the node.
[[nodiscard]] obstacle obstacle_to(const shard_row& shard, const node_row& node);

/// The key of the setting that keeps the index's copies off the node, or empty.
[[nodiscard]] std::string_view objection_to(const index_row& index, const node_row& node);
/// Whether the index's copies may be on the node at all.
[[nodiscard]] bool is_welcome(const index_row& index, const node_row& node);

/// Whether the `allocation.enable` settings let the shard have another copy.
[[nodiscard]] bool may_add_copy(const shard_row& shard);

/// Whether the primary's node sends all the copies that it may.
[[nodiscard]] bool is_source_busy(const chart& cluster, const shard_row& shard);
/// Whether the node receives all the copies that it may. A new shard's are empty, and never wait.
[[nodiscard]] bool is_target_busy(const chart& cluster, const shard_row& shard,
                                  const node_row& node);

/// How many of the shard's copies are staying in the node's zone, other than the one on `ignored`.
[[nodiscard]] int copies_in_zone(const shard_row& shard, const node_row& node,
                                 const node_row* ignored);

/// The best node for another copy, which replaces the one on `replaced` if that is given. It may be
/// busy: waiting for it is cheaper than moving the copy again. Null if every node has an obstacle.
[[nodiscard]] node_row* best_home(chart& cluster, const shard_row& shard, const node_row* replaced);

/// After this many failures in a row, a copy is tried on another node.
inline constexpr std::uint32_t tries_per_node = 3;
/// How long a copy rests after its latest failure.
[[nodiscard]] std::chrono::seconds retry_delay(const shard_copy& copy);

}  // namespace troupe::allocation
