#pragma once

#include <atomic>
#include <string>

#include "actors/cluster/cluster_state.hpp"
#include "actors/protocol/metadata.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

class links;
class metadata_store;

/// What it refers to must outlive the actor.
struct metadata_surroundings {
  const node_context& context;
  std::string cluster_name;
  member self;
  /// Null for a single node.
  metadata_store* shared;
  links& peers;
  /// Where each new state goes.
  std::atomic<state_ptr>& published;
};

/// Also has `peers` route to it what other nodes ask about metadata.
[[nodiscard]] metadata_actor spawn_metadata_actor(const metadata_surroundings& node);

}  // namespace troupe
