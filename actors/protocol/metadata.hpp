#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "actors/runtime/wire.hpp"
#include "schema/metadata.capnp.h"

namespace troupe {

class cluster_state;

struct apply_state {
  std::shared_ptr<const cluster_state> state;
};

struct close_all_shards {};

/// Keeps this node's shard copies in line with the metadata. It is sent every state as soon as that
/// is published, in order, whether or not it has answered for the last.
using shard_host_actor = caf::typed_actor<
    // Answers once the copies have their new mappings and settings, and those that this state ends
    // are closed or removed. It does not wait for any to open: they are reported when they have.
    caf::replies_to<apply_state>::with<done>,
    // Closes every shard, stops every actor that the host started, answers and quits.
    caf::replies_to<close_all_shards>::with<done>>;

struct load_metadata {
  shard_host_actor host;
};

struct await_state {
  std::function<bool(const cluster_state&)> condition;
  std::chrono::nanoseconds timeout;
};

struct stop_metadata {};

/// Applies changes to the metadata one after another, and publishes each new `cluster_state`.
using metadata_actor = caf::typed_actor<
    // Reads the store, has the host open the shards and publishes the first state.
    caf::replies_to<load_metadata>::with<done>,
    // Answers once the change is durable, applied by the host and published.
    caf::replies_to<wire<schema::MetadataChange>>::with<wire<schema::MetadataChanged>>,
    // Answers true once a published state meets the condition, or false at the timeout.
    caf::replies_to<await_state>::with<bool>,
    // Finishes the change under way, refuses the rest, has the host close its shards and quits.
    caf::replies_to<stop_metadata>::with<done>>;

}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::apply_state)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::close_all_shards)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::load_metadata)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::await_state)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::stop_metadata)
