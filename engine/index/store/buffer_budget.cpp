#include "engine/index/store/buffer_budget.hpp"

#include <algorithm>
#include <utility>

namespace troupe {

buffer_budget::charge::charge(buffer_budget& budget, std::function<void()> seal)
    : budget_(budget), seal_(std::move(seal)) {
  const std::lock_guard lock{budget_.mutex_};
  place_ = budget_.growing_.insert(budget_.growing_.end(), this);
}

buffer_budget::charge::~charge() {
  std::vector<job> admitted;
  {
    const std::lock_guard lock{budget_.mutex_};
    leave_growing();
    budget_.used_ -= bytes_;
    if (budget_.used_ < budget_.limit_)
      admitted.swap(budget_.waiting_);
  }
  for (job& retry : admitted)
    retry();
}

void buffer_budget::charge::raise_to(std::size_t bytes) {
  std::vector<std::function<void()>> seals;
  {
    const std::lock_guard lock{budget_.mutex_};
    const std::size_t added = bytes - std::exchange(bytes_, bytes);
    budget_.used_ += added;
    if (place_ != budget_.growing_.end())
      budget_.growing_bytes_ += added;
    while (budget_.growing_bytes_ > budget_.limit_ / 2) {
      charge& biggest = **std::max_element(
          budget_.growing_.begin(), budget_.growing_.end(),
          [](const charge* left, const charge* right) { return left->bytes_ < right->bytes_; });
      biggest.leave_growing();
      seals.push_back(std::move(biggest.seal_));
    }
  }
  for (const auto& seal : seals)
    seal();
}

void buffer_budget::charge::mark_sealed() {
  const std::lock_guard lock{budget_.mutex_};
  leave_growing();
}

void buffer_budget::charge::leave_growing() {
  if (place_ == budget_.growing_.end())
    return;
  budget_.growing_.erase(std::exchange(place_, budget_.growing_.end()));
  budget_.growing_bytes_ -= bytes_;
}

bool buffer_budget::admit(absl::FunctionRef<job()> retry) {
  const std::lock_guard lock{mutex_};
  if (used_ < limit_)
    return true;
  waiting_.push_back(retry());
  return false;
}

std::size_t buffer_budget::used() const {
  const std::lock_guard lock{mutex_};
  return used_;
}

}  // namespace troupe
