#include "actors/cluster/wait_list.hpp"

#include <caf/actor_clock.hpp>
#include <vector>

#include "actors/runtime/actor.hpp"

namespace troupe {

void wait_list::add(std::function<bool()> is_met, std::chrono::nanoseconds patience,
                    std::function<void(bool)> next) {
  if (is_met())
    return next(true);
  const std::uint64_t id = ++last_id_;
  waits_.emplace(id, wait{std::move(is_met), std::move(next)});
  if (patience != std::chrono::nanoseconds::max())  // An endless wait needs no timer.
    run_after(self_, patience, [this, id] { end(id, false); });
}

void wait_list::review() {
  std::vector<std::uint64_t> met;
  for (const auto& entry : waits_) {
    run_logged([&] {
      if (entry.second.is_met())
        met.push_back(entry.first);
    });
  }
  for (const std::uint64_t id : met)
    end(id, true);
}

void wait_list::end(std::uint64_t id, bool is_met) {
  if (const auto ended = waits_.extract(id))
    run_logged([&] { ended.mapped().next(is_met); });
}

void alarm_clock::set(time_point when) {
  if (due_ && *due_ <= when)
    return;
  due_ = when;
  run_after(self_, when - self_->clock().now(), [this, when] {
    if (due_ != when)
      return;
    due_.reset();
    ring_();
  });
}

}  // namespace troupe
