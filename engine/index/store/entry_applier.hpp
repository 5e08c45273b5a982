#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "engine/index/store/log_records.hpp"
#include "engine/index/store/shard_writer.hpp"

namespace troupe {

/// Takes a primary's entries into a replica, in the order they were given. Any thread may call.
class entry_applier {
public:
  entry_applier(shard_context& context, shard_writer& writer);

  /// Completes once these and all before them are logged, though not yet synced.
  void apply(std::vector<log_entry> entries, completion done);

private:
  struct batch {
    std::vector<log_entry> entries;
    completion done;
  };

  void submit();
  void apply_oldest();

  shard_context& context_;
  shard_writer& writer_;
  entry_parser parser_;
  std::mutex mutex_;
  /// A job is at work on the first. The primary's window bounds them.
  std::deque<batch> waiting_;
};

}  // namespace troupe
