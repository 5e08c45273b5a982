#pragma once

#include <absl/functional/function_ref.h>

#include <exception>

namespace troupe {

/// Unwinds a search that was told to stop.
class search_stopped : public std::exception {};

/// Asks whether to stop, seldom enough that asking costs nothing.
class pacer {
public:
  explicit pacer(absl::FunctionRef<bool()> should_stop) noexcept : should_stop_(should_stop) {}

  /// Call once for each batch or window. Throws `search_stopped`.
  void step() {
    if (++steps_ % steps_per_question == 0 && should_stop_())
      throw search_stopped{};
  }

private:
  static constexpr unsigned steps_per_question = 256;

  absl::FunctionRef<bool()> should_stop_;
  unsigned steps_ = 0;
};

}  // namespace troupe
