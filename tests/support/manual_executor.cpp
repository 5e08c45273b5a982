#include "tests/support/manual_executor.hpp"

#include <algorithm>
#include <utility>

namespace troupe {

void manual_executor::submit(job_kind kind, job work) {
  queue_.push_back({kind, std::move(work)});
}

bool manual_executor::run_one() {
  const auto can_run = [this](const queued_job& queued) { return !held_.contains(queued.kind); };
  auto next = std::find_if(queue_.begin(), queue_.end(), can_run);
  if (next == queue_.end())
    return false;
  if (random_) {
    const auto choices = static_cast<std::size_t>(std::count_if(next, queue_.end(), can_run));
    for (std::size_t skipped = (*random_)() % choices; skipped > 0; --skipped)
      next = std::find_if(next + 1, queue_.end(), can_run);
  }
  job work = std::move(next->work);
  queue_.erase(next);
  work();
  return true;
}

std::size_t manual_executor::run_all() {
  std::size_t ran = 0;
  while (run_one())
    ++ran;
  return ran;
}

}  // namespace troupe
