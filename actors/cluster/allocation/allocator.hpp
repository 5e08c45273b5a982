#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/cluster/cluster_state.hpp"

namespace troupe {

struct shard_move {
  std::string index_uuid;
  std::uint32_t shard;
  shard_placement next;
};

/// What a node should commit, given one state.
struct allocation_plan {
  /// If set, commit it first: this node takes over as the allocator, or the nodes that are down
  /// have changed. The moves assume it.
  std::optional<allocator_record> record;
  /// The most urgent first. Each is safe alone, if the allocator's record and the shard's placement
  /// are still as the plan saw them.
  std::vector<shard_move> moves;
  /// When to plan again if nothing changes before.
  std::optional<std::chrono::steady_clock::time_point> review_at;
};

/// Decides which nodes are down and where copies belong. It sends nothing and stores nothing: it
/// only remembers how long it has seen things be as they are. Every node has one; the plans of all
/// but the elected one are empty, and cost little. Use from one thread at a time.
class allocator {
public:
  allocator();
  ~allocator();

  [[nodiscard]] allocation_plan plan(const cluster_state& state,
                                     std::chrono::steady_clock::time_point now);

private:
  struct memory;
  std::unique_ptr<memory> memory_;
};

/// The shard's placement after a report, or nothing if the report is void or changes nothing.
[[nodiscard]] std::optional<shard_placement> after_report(const cluster_state& state,
                                                          const shard_placement& before,
                                                          const copy_report& report);

}  // namespace troupe
