#pragma once

#include <chrono>

#include "actors/cluster/cluster_state.hpp"
#include "actors/protocol/search.hpp"
#include "actors/search/search_service.hpp"

namespace troupe {

/// Finds the shards that a call names, and settles the options that it left to settings. Throws if
/// an index is missing, closed or blocked.
[[nodiscard]] search_plan plan_search(search_call call, const cluster_state& state,
                                      const reader_actor& local_reader,
                                      std::chrono::steady_clock::time_point now);

}  // namespace troupe
