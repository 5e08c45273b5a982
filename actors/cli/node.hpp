#pragma once

#include <memory>

#include "actors/gateway/rest_api.hpp"
#include "actors/gateway/services.hpp"
#include "actors/runtime/node_context.hpp"
#include "actors/runtime/outcome.hpp"

namespace troupe {

/// A whole node but for its sockets and threads: the actors, wired together over `context`.
/// `start` it, `stop` it, and let the executor finish before destroying it.
class node {
public:
  node(node_context context, node_identity identity);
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
