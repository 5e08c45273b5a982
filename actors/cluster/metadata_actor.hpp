#pragma once

#include <atomic>

#include "actors/cluster/cluster_state.hpp"
#include "actors/protocol/metadata.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

/// The actor stores each new state in `published`, which must outlive it.
[[nodiscard]] metadata_actor spawn_metadata_actor(const node_context& context,
                                                  std::atomic<state_ptr>& published);

}  // namespace troupe
