#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>
#include <memory>

#include "actors/runtime/wire.hpp"
#include "schema/replication.capnp.h"
#include "schema/write.capnp.h"

namespace caf {
class actor_system_config;
}

namespace troupe {

class cluster_state;

namespace errors {
/// The primary gave up a write that it may have applied. Send it again, as a retry.
inline constexpr error_kind primary_lost{"primary_missing_action_exception", 503};
/// A copy knows of a later term than the sender's.
inline constexpr error_kind deposed{"primary_term_outdated_exception", 503};
}  // namespace errors

struct write_answer {
  wire<schema::WriteResponse> response;
  /// How many copies have the writes.
  std::uint32_t copies = 1;
};

struct follow_state {
  std::shared_ptr<const cluster_state> state;
};

struct close_shard {
  /// False if the shard is about to be removed.
  bool flush_first = true;
};

/// Owns one copy of one shard, as the primary or as a replica.
using shard_actor = caf::typed_actor<
    // To the primary: applies the writes in order, once however often they are sent. Answers once
    // they are as durable and as visible as was asked, on every copy in sync.
    caf::replies_to<wire<schema::WriteRequest>>::with<write_answer>,
    // Refreshes, flushes or merges this copy, and answers when that is done.
    caf::replies_to<wire<schema::ShardCommand>>::with<done>,
    // From the primary: brings this copy into line, and says where the log is to resume.
    caf::replies_to<wire<schema::FollowRequest>>::with<wire<schema::FollowResponse>>,
    // From the primary: the next part of its log.
    caf::replies_to<wire<schema::ReplicateRequest>>::with<done>,
    // From the primary: the next part of its segments, for a copy that the log cannot help.
    caf::replies_to<wire<schema::FileRequest>>::with<done>,
    // From the host: takes on the mapping, the settings and the role that a new state gives it.
    caf::replies_to<follow_state>::with<done>,
    // From the host: closes the shard, answers once its files are at rest, and quits.
    caf::replies_to<close_shard>::with<done>>;

/// Lets other nodes answer gets. See `read_leases`.
using lease_actor = caf::typed_actor<
    // Grants a lease from now on.
    caf::replies_to<wire<schema::LeaseRequest>>::with<wire<schema::LeaseGrant>>>;

void add_shard_messages(caf::actor_system_config& config);

// What CAF asks of a message element.
caf::error inspect(caf::serializer& out, write_answer& answer);
caf::error inspect(caf::deserializer& in, write_answer& answer);
inline std::string to_string(const write_answer& /*answer*/) {
  return "write_answer";
}

}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::follow_state)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::close_shard)
