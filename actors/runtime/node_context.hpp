#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "engine/base/executor.hpp"
#include "engine/storage/disk.hpp"

namespace caf {
class actor_system;
}

namespace troupe {

/// All that a node takes from the world, so that a test can supply its own. It outlives the node's
/// actors, and any thread may use it.
struct node_context {
  caf::actor_system& system;
  executor& jobs;
  disk& storage;
  /// An existing folder. The shards of an index live in `indices/<uuid>` under it.
  std::string data_path;
  /// Milliseconds since 1970.
  std::function<std::int64_t()> wall_millis;
  std::function<std::uint64_t()> random;

  /// The actor system's clock, which never steps back.
  [[nodiscard]] std::chrono::steady_clock::time_point now() const;
  /// 128 random bits as 22 characters that are safe in URLs and file names.
  [[nodiscard]] std::string random_uuid() const;
};

}  // namespace troupe
