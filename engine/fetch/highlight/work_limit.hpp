#pragma once

#include <cstddef>
#include <utility>

#include "engine/base/error.hpp"

namespace troupe::highlighting {

/// Bounds the time and the memory that the highlights of one hit take. Each method throws a 400
/// past the limit.
class work_limit {
public:
  static constexpr std::size_t max_steps = 50'000'000;

  /// Returns the steps taken since the last call.
  std::size_t restart() noexcept { return std::exchange(steps_, 0); }

  void step(std::size_t count = 1) {
    steps_ += count;
    if (steps_ > max_steps)
      throw error{errors::illegal_argument,
                  "highlighting one hit takes more than the limit of [{}] steps; ask for fewer "
                  "fields or terms, or set [max_analyzed_offset]",
                  max_steps};
  }

  /// For what is held in memory.
  void keep(std::size_t bytes) { step(1 + bytes / 4); }

private:
  std::size_t steps_ = 0;
};

}  // namespace troupe::highlighting
