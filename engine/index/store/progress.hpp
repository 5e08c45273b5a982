#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "engine/index/store/shard_environment.hpp"

namespace troupe {

/// A number that only rises, from -1, and those who wait for it. Any thread may call, but none that
/// holds a lock: completions run inside these calls.
class progress {
public:
  void await(std::int64_t target, completion done);
  void advance(std::int64_t reached);
  /// Fails all who wait, now or later, for a number that has not been reached.
  void stop(const error& reason);

  [[nodiscard]] std::int64_t reached() const noexcept { return reached_; }
  [[nodiscard]] std::size_t waiting() const;

private:
  using waiter_map = std::multimap<std::int64_t, completion>;

  mutable std::mutex mutex_;
  std::atomic<std::int64_t> reached_{-1};
  waiter_map waiters_;
  std::optional<error> stopped_;
};

}  // namespace troupe
