#pragma once

#include <absl/functional/any_invocable.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "engine/base/error.hpp"
#include "engine/base/executor.hpp"
#include "engine/storage/disk.hpp"

namespace troupe {

class buffer_budget;
struct log_entry;

/// Called once, on any thread, perhaps before the call that took it returns. Its argument is null
/// on success. Must neither throw nor block.
using completion = absl::AnyInvocable<void(const error* failure)>;

/// What a shard store is given. The references must outlive the store and its jobs, and any
/// thread may call the functions.
struct shard_environment {
  disk& storage;
  executor& jobs;
  std::shared_ptr<buffer_budget> budget;
  /// The time since the Unix epoch.
  std::function<std::chrono::nanoseconds()> now;
  /// Commits a dynamic mapping update. Whether or not that succeeds, the store must have been
  /// configured with the newest mapping before the completion is called.
  std::function<void(std::string update, completion)> update_mapping;
  /// There may be something new to refresh, to sync or to flush.
  std::function<void()> on_change;
  /// The store has stopped for good. Close it, and open another to recover from the log.
  std::function<void(const error&)> on_failure;
  /// A background merge failed. The store goes on, and merges again after its next flush.
  std::function<void(const error&)> on_merge_failure;
  /// Set if the shard may have other copies. It is shown each entry that this copy logs as the
  /// primary, in order and under a lock, before that is synced.
  std::function<void(log_entry)> on_logged{};
};

}  // namespace troupe
