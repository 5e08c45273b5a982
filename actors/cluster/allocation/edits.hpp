#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "actors/cluster/placement.hpp"

// The changes that are made to a placement, each keeping its invariants. `node` must not point into
// the placement.
namespace troupe::allocation {

/// The node must have a copy.
[[nodiscard]] inline shard_copy& copy_at(shard_placement& shard, std::string_view node) {
  return *std::ranges::find(shard.copies, node, &shard_copy::node);
}

inline void end_term(shard_placement& shard) {
  shard.primary.clear();
  shard.granted = {};
  shard.successor.clear();
}

/// A single node has nobody to fence off, and keeps no terms on disk.
inline void begin_term(shard_placement& shard, std::string_view node, tenure granted,
                       bool is_clustered) {
  shard.primary_term = is_clustered ? shard.primary_term + 1 : 1;
  shard.primary = node;
  shard.granted = granted;
  shard.successor.clear();
}

/// Takes from a copy whatever role it has.
inline void relieve(shard_placement& shard, std::string_view node) {
  if (shard.primary == node)
    end_term(shard);
  else if (shard.successor == node)
    shard.successor.clear();
}

/// Puts a copy in any state but `in_sync`.
inline void reassign(shard_placement& shard, std::string_view node, copy_state state) {
  relieve(shard, node);
  shard_copy& copy = copy_at(shard, node);
  copy.state = state;
  copy.assignment = ++shard.last_assignment;
  copy.started = {};
}

inline shard_copy& add_copy(shard_placement& shard, std::string_view node) {
  return shard.copies.emplace_back(shard_copy{std::string{node}, ++shard.last_assignment});
}

inline void drop_copy(shard_placement& shard, std::string_view node) {
  relieve(shard, node);
  std::erase_if(shard.copies, [node](const shard_copy& copy) { return copy.node == node; });
}

}  // namespace troupe::allocation
