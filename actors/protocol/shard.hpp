#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>
#include <memory>

#include "actors/runtime/wire.hpp"
#include "schema/write.capnp.h"

namespace troupe {

struct shard_config;

struct open_shard {};

struct configure_shard {
  std::shared_ptr<const shard_config> config;
};

struct close_shard {
  /// False if the shard is about to be removed.
  bool flush_first = true;
};

/// Owns one copy of one shard: takes its writes, keeps its timers and reopens it after a failure.
using shard_actor = caf::typed_actor<
    // Applies the writes in order. Answers once they are as durable and as visible as was asked.
    caf::replies_to<wire<schema::WriteRequest>>::with<wire<schema::WriteResponse>>,
    // Refreshes, flushes or merges, and answers when that is done.
    caf::replies_to<wire<schema::ShardCommand>>::with<done>,
    // From the host: creates or recovers the shard, and enters it in the directory.
    caf::replies_to<open_shard>::with<done>,
    // From the host: takes on a new mapping or new settings.
    caf::replies_to<configure_shard>::with<done>,
    // From the host: closes the shard, answers once its files are at rest, and quits.
    caf::replies_to<close_shard>::with<done>>;

}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::open_shard)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::configure_shard)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::close_shard)
