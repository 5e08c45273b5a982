#include "actors/cluster/wait_list.hpp"

#include <caf/actor_clock.hpp>
#include <vector>

#include "actors/runtime/actor.hpp"

namespace troupe {

void alarm_clock::set(time_point when) {
  if (when == time_point::max() || (!armed_.empty() && *armed_.begin() <= when))
    return;
  armed_.insert(when);
  run_after(self_, when - now(), [this, when] {
    armed_.erase(when);
    ring_();
  });
}

alarm_clock::time_point alarm_clock::now() const {
  return self_->clock().now();
}

void wait_list::add(std::function<bool()> is_met, std::chrono::nanoseconds patience,
                    std::function<void(bool)> next) {
  if (is_met())
    return next(true);
  const auto deadline = patience == std::chrono::nanoseconds::max() ? alarm_clock::time_point::max()
                                                                    : alarm_.now() + patience;
  waits_.emplace(wait_id{deadline, ++added_}, wait{std::move(is_met), std::move(next)});
  alarm_.set(deadline);
}

void wait_list::review() {
  std::vector<wait_id> met;
  for (const auto& entry : waits_) {
    run_logged([&] {
      if (entry.second.is_met())
        met.push_back(entry.first);
    });
  }
  for (const wait_id& id : met)
    end(id, true);
}

void wait_list::expire() {
  const wait_id last_due{alarm_.now(), added_};
  while (!waits_.empty() && waits_.begin()->first <= last_due)
    end(wait_id{waits_.begin()->first}, false);
  if (!waits_.empty())
    alarm_.set(waits_.begin()->first.first);
}

void wait_list::end(const wait_id& id, bool is_met) {
  if (const auto ended = waits_.extract(id))
    run_logged([&] { ended.mapped().next(is_met); });
}

}  // namespace troupe
