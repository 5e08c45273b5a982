#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>
#include <memory>

#include "actors/runtime/wire.hpp"

namespace troupe {

struct bulk;

struct bulk_order {
  /// The actor alone uses it until it answers.
  std::shared_ptr<bulk> work;
};

/// Carries out the writes of one request, answers and quits.
using bulk_actor = caf::typed_actor<
    // Creates missing indices, routes each write to its shard and gathers the shards' answers.
    // Answers once every write has a result or a failure.
    caf::replies_to<bulk_order>::with<done>>;

}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::bulk_order)
