#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <vector>

#include "actors/protocol/get.hpp"
#include "actors/search/get/get_service.hpp"

// The actors that are spawned for one get or `_mget`. They borrow their surroundings.
namespace troupe {

struct get_order {
  std::vector<routed_get> gets;
  get_options options;
};

struct get_report {
  document_answers answers;
};

/// Runs on the node that took the request, answers and quits.
using gatherer_actor = caf::typed_actor<
    // Asks a getter on each node. Moves a shard's documents to its next copy if one fails, and
    // tries again for a few seconds if all do in a way that may pass.
    caf::replies_to<get_order>::with<get_report>>;

[[nodiscard]] gatherer_actor spawn_gatherer(const get_surroundings& around);
[[nodiscard]] getter_actor spawn_getter(const get_surroundings& around);

}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::get_order)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::get_report)
