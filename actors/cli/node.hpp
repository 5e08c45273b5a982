#pragma once

#include <memory>

#include "actors/gateway/rest_api.hpp"
#include "actors/gateway/services.hpp"
#include "actors/runtime/node_context.hpp"
#include "actors/runtime/outcome.hpp"

namespace caf {
class actor_system_config;
}

namespace troupe {

class metadata_store;
class transport;

/// The ways out of a node. Those that it lacks are null, and the others outlive it.
struct node_outlets {
  /// With `members`, makes it a node of a cluster.
  metadata_store* shared_store = nullptr;
  transport* members = nullptr;
  /// For searching other clusters, and for being searched by them.
  transport* to_remotes = nullptr;
  transport* from_remotes = nullptr;
};

/// Registers every message that crosses nodes.
void add_node_messages(caf::actor_system_config& config);

/// A whole node but for its sockets and threads: the actors, wired together over `context`.
/// `start` it, `stop` it, and let the executor finish before destroying it.
class node {
public:
  node(node_context context, node_identity identity, node_outlets outlets = {});
  ~node();

  /// Loads the metadata and opens the shards.
  void start(callback<done> next);
  /// Closes the shards and ends the long-lived actors.
  void stop(callback<done> next);

  [[nodiscard]] const services& parts() const noexcept;
  [[nodiscard]] const rest_api& api() const noexcept;

private:
  struct assembly;
  std::unique_ptr<assembly> assembly_;
};

}  // namespace troupe
