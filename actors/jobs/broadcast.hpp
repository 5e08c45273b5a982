#pragma once

#include <cstdint>
#include <vector>

#include "actors/cluster/index_state.hpp"
#include "actors/runtime/outcome.hpp"
#include "engine/base/message.hpp"
#include "schema/write.capnp.h"

namespace troupe {

class shard_directory;

/// One shard's part in a request to many.
struct shard_call {
  index_ptr index;
  std::uint32_t number;
  outcome<done> result = done{};
};

/// Sends `command` to the actor of each shard, and gives the calls back with their results.
void broadcast(const shard_directory& shards, std::vector<shard_call> calls,
               const message<schema::ShardCommand>& command,
               callback<std::vector<shard_call>> next);

}  // namespace troupe
