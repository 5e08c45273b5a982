#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/index/store/progress.hpp"
#include "engine/index/store/shard_config.hpp"
#include "engine/index/store/shard_environment.hpp"
#include "engine/index/store/shard_stats.hpp"

namespace troupe {

/// What the parts of a shard store share: their surroundings, their jobs, and whether they have
/// stopped. Any thread may call. Its jobs keep it, and so the parts that derive from it, alive.
class shard_context : public std::enable_shared_from_this<shard_context> {
public:
  shard_context(shard_environment environment, std::string directory,
                std::shared_ptr<const shard_config> config);

  [[nodiscard]] std::shared_ptr<const shard_config> config() const;
  /// Keeps a newer mapping than that of `config`, if it has one.
  void configure(std::shared_ptr<const shard_config> config);
  /// Takes on the mapping of writes from another copy if the metadata has not brought it yet.
  void adopt_mapping(const std::shared_ptr<const mapping>& fields, std::uint64_t version);
  [[nodiscard]] bool is_replicated() const noexcept { return environment.on_logged != nullptr; }

  /// Submits a job. An exception that escapes from it fails the shard. The job runs even if the
  /// shard has stopped, so it must call `check_running` before it touches the disk.
  void run(job_kind kind, job work);
  /// Calls `idle` when the last job ends. Call from a job.
  void when_idle(job idle);

  [[nodiscard]] bool is_running() const noexcept { return !stopped_; }
  /// Throws why the shard stopped, if it has.
  void check_running() const;
  /// Fails all who wait for progress. False if it had stopped already.
  bool stop(const error& reason);
  /// Stops, and tells the owner.
  void fail(const error& cause);

  [[nodiscard]] std::string path_of(std::string_view name) const;
  [[nodiscard]] std::string new_segment_path();
  [[nodiscard]] std::int64_t now_nanos() const { return environment.now().count(); }
  /// Adds the time since `start_nanos` to a counter.
  void count_time(shard_stat stat, std::int64_t start_nanos);

  const shard_environment environment;
  const std::string directory;
  shard_counters counters;
  std::atomic<std::uint64_t> next_segment_number{0};

  /// The sequence numbers up to which writes are synced, in segments, and seen by searches.
  progress durable;
  progress published;
  progress visible;
  /// The global checkpoint, for a replicated shard.
  progress replicated;
  /// Counts flushes in the order they were asked for.
  progress flushed;

private:
  void end_job();

  mutable std::mutex mutex_;
  std::shared_ptr<const shard_config> config_;
  std::size_t unfinished_jobs_ = 0;
  std::vector<job> idle_waiters_;
  std::optional<error> stop_reason_;
  std::atomic<bool> stopped_{false};
};

/// Work that runs once for any number of requests made before it starts, never twice at once, and
/// not after the shard has stopped.
class coalesced_job {
public:
  coalesced_job(shard_context& context, job_kind kind, std::function<void()> work)
      : context_(context), kind_(kind), work_(std::move(work)) {}

  void request();

private:
  void submit();

  shard_context& context_;
  job_kind kind_;
  std::function<void()> work_;
  std::atomic<std::uint64_t> requests_{0};
};

}  // namespace troupe
