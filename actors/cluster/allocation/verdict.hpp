#pragma once

#include <cstdint>
#include <vector>

#include "actors/cluster/allocation/waits.hpp"
#include "actors/cluster/cluster_state.hpp"

namespace troupe::allocation {

enum class standing : std::uint8_t {
  healthy,
  /// It has no lease, or is about to be given up on. It keeps what it has, and gets nothing new.
  doubtful,
  down,
};

struct verdict {
  /// Its holder is empty if no node is fit to allocate.
  allocator_record record;
  /// One for each of the state's members.
  std::vector<standing> standings;
};

/// Works out, from the nodes' leases and reports of lost links, who is down and who allocates.
[[nodiscard]] verdict judge_nodes(const cluster_state& state, waits& timers);

/// How the members stand by the record that the state already has.
[[nodiscard]] std::vector<standing> recorded_standings(const cluster_state& state);

}  // namespace troupe::allocation
