#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <cstdint>
#include <exception>

namespace troupe {

/// Unwinds a search that was told to stop.
class search_stopped : public std::exception {};

/// Asks whether to stop, seldom enough that asking costs nothing. At first it asks more often, so
/// that a search of few and slow steps overruns its time by a quarter at most.
class pacer {
public:
  explicit pacer(absl::FunctionRef<bool()> should_stop) noexcept : should_stop_(should_stop) {}

  /// Call once for each batch or window. Throws `search_stopped`.
  void step() {
    if (++steps_ != next_question_) [[likely]]
      return;
    next_question_ += std::min(steps_ / 4 + 1, most_steps_per_question);
    if (should_stop_())
      throw search_stopped{};
  }

private:
  static constexpr std::uint64_t most_steps_per_question = 256;

  absl::FunctionRef<bool()> should_stop_;
  std::uint64_t steps_ = 0;
  std::uint64_t next_question_ = 8;
};

}  // namespace troupe
