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

namespace caf {
class actor_system_config;
}

namespace troupe {

class cluster_state;
struct copy_report;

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

struct report_copy {
  std::shared_ptr<const copy_report> news;
};

struct rebuild_metadata {
  bool is_forced;
};

struct metadata_rebuilt {
  std::uint64_t epoch;
  /// The names of the node whose copy was the newest, and of those that gave none.
  std::string source;
  std::vector<std::string> missing;
};

struct stop_metadata {};

/// Follows the store and publishes each new `cluster_state`. It commits this node's changes, its
/// reports, and the allocator's plans, none of which wait for the others.
using metadata_actor = caf::typed_actor<
    // Founds or joins the cluster and publishes the first state. A single node also waits until
    // each primary is active or has failed.
    caf::replies_to<load_metadata>::with<done>,
    // Answers once the change is durable and published, and the linked nodes' hosts have taken it.
    caf::replies_to<wire<schema::MetadataChange>>::with<wire<schema::MetadataChanged>>,
    // Answers once what the report changes, if anything, is published.
    caf::replies_to<report_copy>::with<done>,
    // Answers true once a published state meets the condition, or false at the timeout.
    caf::replies_to<await_state>::with<bool>,
    // From another node: answers once this node's host has taken that revision, or after 2 s.
    caf::replies_to<wire<schema::MetadataWait>>::with<done>,
    // Writes the newest of the members' copies into an empty store.
    caf::replies_to<rebuild_metadata>::with<metadata_rebuilt>,
    // From a node that rebuilds: how new this node's copy is, or a page of it.
    caf::replies_to<wire<schema::MetadataCopyRequest>>::with<wire<schema::MetadataCopy>>,
    // Fails the changes that wait, closes the store, has the host close its shards and quits.
    caf::replies_to<stop_metadata>::with<done>>;

/// Registers those that cross nodes.
void add_metadata_messages(caf::actor_system_config& config);

}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::apply_state)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::close_all_shards)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::load_metadata)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::report_copy)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::await_state)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::rebuild_metadata)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::metadata_rebuilt)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::stop_metadata)
