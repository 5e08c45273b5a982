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
struct index_state;

/// One index before and after a change. `before` is null for an index that is new to this run of
/// the node, and `after` for one that was deleted.
struct index_change {
  std::shared_ptr<const index_state> before;
  std::shared_ptr<const index_state> after;
};

struct apply_index_changes {
  std::vector<index_change> changes;
  /// Set when the node starts: `changes` lists every index, so any other folder under `indices/`
  /// is left from a deletion that was cut short.
  bool lists_every_index = false;
};

struct unopened_shard {
  std::string index_uuid;
  std::uint32_t number;
  error reason;
};

struct index_changes_applied {
  std::vector<unopened_shard> unopened;
};

struct close_all_shards {};

/// Keeps this node's shards in line with the metadata. It gets one request at a time. A deletion
/// or a closing is published before it is sent here, and any other change after it is answered.
using shard_host_actor = caf::typed_actor<
    // Opens the shards of new and reopened indices, closes those of closed ones, removes those of
    // deleted ones and passes on new mappings and settings. Answers when all that is done.
    caf::replies_to<apply_index_changes>::with<index_changes_applied>,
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

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::apply_index_changes)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::index_changes_applied)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::close_all_shards)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::load_metadata)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::await_state)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::stop_metadata)
