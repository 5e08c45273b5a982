#pragma once

#include "actors/cluster/cluster_state.hpp"
#include "actors/cluster/metadata_keys.hpp"

namespace troupe {

/// The state once the store has changed so. What has not changed keeps its address. It builds
/// mappings, so it may be slow.
[[nodiscard]] cluster_state state_after(cluster_state state, const store_contents& changes);

}  // namespace troupe
