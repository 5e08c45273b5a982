#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "actors/cluster/index_state.hpp"
#include "actors/runtime/outcome.hpp"
#include "engine/base/message.hpp"
#include "schema/write.capnp.h"

namespace troupe {

class cluster_service;
class links;

/// One copy's part in a request to many.
struct shard_call {
  index_ptr index;
  std::uint32_t number;
  /// Empty if the shard has no active copy.
  std::string node;
  outcome<done> result = done{};
};

/// The failed call that stands for a shard without an active copy.
[[nodiscard]] shard_call call_to_nobody(index_ptr index, std::uint32_t number);

/// Sends `command` to each active copy of the indices, or only to their primaries, and gives the
/// calls back in order of shards. If none has failed, no copy that serves has missed the command.
void broadcast(const links& peers, const cluster_service& cluster,
               const std::vector<index_ptr>& indices, schema::ShardCommand::Reader command,
               bool only_primaries, callback<std::vector<shard_call>> next);

}  // namespace troupe
