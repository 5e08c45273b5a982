#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include "actors/runtime/node_context.hpp"
#include "actors/shard/local_shard.hpp"

namespace troupe {

/// Refreshes, syncs and flushes a shard on time. Only a change sets a timer, so a shard that nobody
/// writes to costs no wake-up. Use from the shard's actor.
class shard_timers : public std::enable_shared_from_this<shard_timers> {
public:
  /// Runs a job after a delay, as a handler of the actor.
  using scheduler = std::function<void(std::chrono::nanoseconds, job)>;

  /// `change_noticed` is cleared whenever the next change must be followed by `arm`.
  shard_timers(const node_context& context, scheduler after, std::shared_ptr<local_shard> shard,
               std::shared_ptr<std::atomic<bool>> change_noticed);

  /// Sets the timers that are not running.
  void arm();
  /// Resets the timers whose interval has changed.
  void reconfigure(const shard_config& before);

private:
  /// Identifies the alarm that a timer is waiting for. Zero if none.
  using timer = std::uint64_t shard_timers::*;

  void set(timer which, std::chrono::nanoseconds delay, void (shard_timers::*ring)());
  void refresh();
  void sync();
  void flush_if_idle();

  const node_context& context_;
  scheduler after_;
  std::shared_ptr<local_shard> shard_;
  std::shared_ptr<std::atomic<bool>> change_noticed_;
  std::chrono::steady_clock::time_point opened_;
  std::chrono::steady_clock::time_point last_searched_;
  std::int64_t seq_no_before_idle_ = -1;
  std::uint64_t last_alarm_ = 0;
  std::uint64_t refresh_timer_ = 0;
  std::uint64_t sync_timer_ = 0;
  std::uint64_t flush_timer_ = 0;
};

}  // namespace troupe
