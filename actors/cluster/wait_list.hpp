#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>

namespace caf {
class scheduled_actor;
}

namespace troupe {

/// Continuations of one actor that wait for something to become true.
class wait_list {
public:
  explicit wait_list(caf::scheduled_actor* self) : self_(self) {}

  /// Calls `next(true)` once `is_met()`, which may be at once, or `next(false)` after `patience`.
  void add(std::function<bool()> is_met, std::chrono::nanoseconds patience,
           std::function<void(bool)> next);
  /// Call it whenever a condition may have changed.
  void review();

  [[nodiscard]] std::size_t size() const noexcept { return waits_.size(); }

private:
  struct wait {
    std::function<bool()> is_met;
    std::function<void(bool)> next;
  };

  void end(std::uint64_t id, bool is_met);

  caf::scheduled_actor* self_;
  std::map<std::uint64_t, wait> waits_;
  std::uint64_t last_id_ = 0;
};

/// Calls `ring` in one actor at the earliest time that it has been set for, and forgets the others.
class alarm_clock {
public:
  using time_point = std::chrono::steady_clock::time_point;

  alarm_clock(caf::scheduled_actor* self, std::function<void()> ring)
      : self_(self), ring_(std::move(ring)) {}

  void set(time_point when);

private:
  caf::scheduled_actor* self_;
  std::function<void()> ring_;
  std::optional<time_point> due_;
};

}  // namespace troupe
