#pragma once

#include <cstddef>

#include "engine/base/error.hpp"

namespace troupe {

/// Bounds the time and the memory that the positions of one document may take. A long query of one
/// repeated word on a long text of that word would otherwise take their product, or more.
class work_limit {
public:
  static constexpr std::size_t most_steps = std::size_t{1} << 26;

  /// Throws a 400 past the limit.
  void compare(std::size_t positions) {
    steps_ += positions;
    if (steps_ > most_steps) [[unlikely]]
      throw error{errors::illegal_argument,
                  "matching positions takes more than [{}] steps in one document", most_steps};
  }

  /// Each byte counts as a step.
  void hold(std::size_t bytes) { compare(bytes); }

private:
  std::size_t steps_ = 0;
};

}  // namespace troupe
