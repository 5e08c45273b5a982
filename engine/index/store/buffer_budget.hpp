#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <vector>

#include "engine/base/executor.hpp"

namespace troupe {

/// Bounds the memory of a node's write buffers, those being built included. Any thread may call.
class buffer_budget {
public:
  /// The memory of one buffer, until it is destroyed.
  class charge {
  public:
    /// `seal` is called, at most once, to ask that the buffer be sealed and built.
    charge(buffer_budget& budget, std::function<void()> seal);
    charge(const charge&) = delete;
    charge& operator=(const charge&) = delete;
    ~charge();

    void raise_to(std::size_t bytes);
    /// The buffer is being built, so its memory will come back.
    void mark_sealed();

  private:
    friend buffer_budget;

    void leave_growing();

    buffer_budget& budget_;
    std::function<void()> seal_;
    std::size_t bytes_ = 0;
    std::list<charge*>::iterator place_;
  };

  explicit buffer_budget(std::size_t limit = std::size_t{256} << 20) : limit_(limit) {}

  /// True if a write may go on. If not, the job that `retry` makes is called, on any thread, once
  /// it may be worth asking again.
  [[nodiscard]] bool admit(absl::FunctionRef<job()> retry);

  /// A buffer should be sealed at this size, so that some can be built while another fills.
  [[nodiscard]] std::size_t buffer_limit() const noexcept { return limit_ / 4; }
  [[nodiscard]] std::size_t used() const;

private:
  std::size_t limit_;
  mutable std::mutex mutex_;
  std::size_t used_ = 0;
  /// Kept under half the limit, so whoever waits is waiting for a build that has been asked for.
  std::size_t growing_bytes_ = 0;
  std::list<charge*> growing_;
  std::vector<job> waiting_;
};

}  // namespace troupe
