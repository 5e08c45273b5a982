#include "engine/index/store/progress.hpp"

#include <algorithm>
#include <utility>

namespace troupe {

void progress::await(std::int64_t target, completion done) {
  std::unique_lock lock{mutex_};
  const bool reached = target <= reached_;
  if (!reached && !stopped_) {
    waiters_.emplace(target, std::move(done));
    return;
  }
  const error* failure = !reached && stopped_ ? &*stopped_ : nullptr;
  lock.unlock();
  done(failure);
}

void progress::advance(std::int64_t reached) {
  waiter_map ready;
  {
    const std::lock_guard lock{mutex_};
    reached_ = std::max(reached_.load(), reached);
    while (!waiters_.empty() && waiters_.begin()->first <= reached)
      ready.insert(ready.end(), waiters_.extract(waiters_.begin()));
  }
  for (auto& waiter : ready)
    waiter.second(nullptr);
}

void progress::stop(const error& reason) {
  waiter_map failed;
  {
    const std::lock_guard lock{mutex_};
    if (!stopped_)
      stopped_ = reason;
    failed.swap(waiters_);
  }
  for (auto& waiter : failed)
    waiter.second(&reason);
}

std::size_t progress::waiting() const {
  const std::lock_guard lock{mutex_};
  return waiters_.size();
}

}  // namespace troupe
