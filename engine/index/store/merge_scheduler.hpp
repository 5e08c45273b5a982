#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/index/store/merge_policy.hpp"
#include "engine/index/store/shard_contents.hpp"

namespace troupe {

/// Runs a shard's merges. Any thread may call.
class merge_scheduler {
public:
  /// While `in_burst` holds, tiers may grow wider, so that a bulk load is rewritten less often.
  merge_scheduler(shard_context& context, shard_contents& contents, std::function<bool()> in_burst);

  /// Starts the merges that are due.
  void schedule();
  /// Schedules, even if a background merge has failed.
  void resume();
  void force(force_merge_options options, completion done);
  /// Abandons all merges, and starts no more.
  void stop(const error& reason);

private:
  struct merge {
    std::vector<live_segment> inputs;
    /// A forced request waits for it.
    bool awaited = false;
    std::atomic<bool> abandon{false};
  };

  struct forced_request {
    force_merge_options options;
    completion done;
    bool started = false;
    std::optional<error> failure{};
  };

  /// True once the request has no more to wait for.
  [[nodiscard]] bool advance(forced_request& request);
  void start_due_merges(bool awaited);
  [[nodiscard]] std::vector<merge_candidate> describe(const view& documents) const;
  void start(const view& documents, merge_range range, bool awaited);
  void run(std::list<merge>::iterator running);
  void write_and_replace(const merge& running);

  shard_context& context_;
  shard_contents& contents_;
  std::function<bool()> in_burst_;
  std::mutex mutex_;
  std::list<merge> running_;
  std::deque<forced_request> forced_;
  /// Also until the shard has opened.
  bool suspended_ = true;
  std::optional<error> stopped_;
};

}  // namespace troupe
