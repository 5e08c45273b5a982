#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

#include "engine/base/error.hpp"

namespace troupe {

/// Bounds the bytes that the bodies of all requests in flight hold. Any thread may call.
class body_budget {
public:
  /// A body up to this size always passes, so that a flood of writes turns no search away.
  static constexpr std::size_t free_bytes = std::size_t{64} << 10;

  /// One request's part, given back when it is destroyed. A default one is never refused.
  class share {
  public:
    share() = default;
    explicit share(body_budget& budget) noexcept : budget_(&budget) {}
    share(share&& other) noexcept : budget_(other.budget_), held_(std::exchange(other.held_, 0)) {}
    share& operator=(share&& other) noexcept {
      std::swap(budget_, other.budget_);
      std::swap(held_, other.held_);
      return *this;
    }
    ~share() {
      if (held_ != 0)
        budget_->used_ -= held_;
    }

    /// Throws `errors::rejected` if the budget has no room.
    void grow_to(std::size_t bytes) {
      if (budget_ == nullptr || bytes <= free_bytes || bytes <= held_)
        return;
      const std::size_t more = bytes - held_;
      if ((budget_->used_ += more) > budget_->limit_) {
        budget_->used_ -= more;
        throw error(errors::rejected,
                    "a body of {} bytes does not fit in the {} bytes that requests in flight may "
                    "hold; try again",
                    bytes, budget_->limit_);
      }
      held_ = bytes;
    }

  private:
    body_budget* budget_ = nullptr;
    std::size_t held_ = 0;
  };

  explicit body_budget(std::size_t limit) noexcept : limit_(limit) {}

private:
  std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
};

}  // namespace troupe
