#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <utility>

namespace caf {
class scheduled_actor;
}

namespace troupe {

/// Calls `ring` in one actor no later than the earliest time that it is set for. `ring` must set it
/// again for any later time that still matters. Timers cannot be cancelled, and this keeps them
/// few.
class alarm_clock {
public:
  using time_point = std::chrono::steady_clock::time_point;

  alarm_clock(caf::scheduled_actor* self, std::function<void()> ring)
      : self_(self), ring_(std::move(ring)) {}

  void set(time_point when);
  [[nodiscard]] time_point now() const;

private:
  caf::scheduled_actor* self_;
  std::function<void()> ring_;
  std::set<time_point> armed_;
};

/// Continuations of one actor that wait for something to become true.
class wait_list {
public:
  explicit wait_list(caf::scheduled_actor* self) : alarm_(self, [this] { expire(); }) {}
  wait_list(const wait_list&) = delete;
  wait_list& operator=(const wait_list&) = delete;

  /// Calls `next(true)` once `is_met()`, which may be at once, or `next(false)` after `patience`.
  /// The greatest patience has no end.
  void add(std::function<bool()> is_met, std::chrono::nanoseconds patience,
           std::function<void(bool)> next);
  /// Call it whenever a condition may have changed.
  void review();

  [[nodiscard]] std::size_t size() const noexcept { return waits_.size(); }

private:
  /// The deadline, and a number that tells equal ones apart.
  using wait_id = std::pair<alarm_clock::time_point, std::uint64_t>;

  struct wait {
    std::function<bool()> is_met;
    std::function<void(bool)> next;
  };

  void expire();
  void end(const wait_id& id, bool is_met);

  alarm_clock alarm_;
  std::map<wait_id, wait> waits_;
  std::uint64_t added_ = 0;
};

}  // namespace troupe
