#pragma once

#include "tests/harness/simulated_cluster.hpp"

namespace troupe {

/// From now on, a commit that changes a shard's placement in a way that could lose writes is a
/// problem of the cluster's timeline.
void watch_placements(simulated_cluster& cluster);

}  // namespace troupe
