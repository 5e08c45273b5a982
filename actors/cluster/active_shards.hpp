#pragma once

#include <string>
#include <vector>

#include "actors/cluster/cluster_state.hpp"
#include "schema/metadata.capnp.h"

namespace troupe {

/// Ordered from the least hopeful.
enum class shard_progress : std::uint8_t {
  /// More copies may yet become active.
  starting,
  /// There are too few, and waiting would not help.
  stuck,
  started,
};

/// Whether each shard of the named indices has as many active copies as `wanted`. It is `starting`
/// while any shard is.
[[nodiscard]] shard_progress progress_of(const cluster_state& state,
                                         const std::vector<std::string>& names,
                                         schema::MetadataChange::ActiveShards::Reader wanted);

/// Whether any primary has been placed, but is neither active nor has failed.
[[nodiscard]] bool is_any_primary_opening(const cluster_state& state);

}  // namespace troupe
