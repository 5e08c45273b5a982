#pragma once

#include <map>
#include <string>

#include "tests/harness/simulated_cluster.hpp"
#include "tests/simulation/run/history.hpp"

// Checks of a cluster that is green and has no clients. What they find is a problem of its
// timeline.
namespace troupe {

/// Reads each copy of each shard, compares them, and returns the primaries' documents by id.
std::map<std::string, seen_document> compare_copies(simulated_cluster& cluster,
                                                    const std::string& index);

/// Deletes the index. A view that is still pinned then shows as a file that stays mapped.
void check_release(simulated_cluster& cluster, const std::string& index);

}  // namespace troupe
