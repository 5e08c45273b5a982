#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

namespace troupe::allocation {

using time_point = std::chrono::steady_clock::time_point;

/// Remembers since when conditions have held. A condition holds for as long as each round asks
/// about it.
class waits {
public:
  void begin_round(time_point now) {
    now_ = now;
    next_due_.reset();
    for (auto& entry : entries_)
      entry.second.was_asked = false;
  }

  [[nodiscard]] bool has_lasted(std::string condition, std::chrono::nanoseconds time) {
    entry& found = entries_.try_emplace(std::move(condition), entry{now_}).first->second;
    found.was_asked = true;
    const time_point due = found.since + time;
    if (due > now_)
      review_at(due);
    return due <= now_;
  }

  void review_at(time_point due) {
    if (!next_due_ || due < *next_due_)
      next_due_ = due;
  }

  /// Forgets the conditions that this round did not ask about.
  void end_round() {
    std::erase_if(entries_, [](const auto& entry) { return !entry.second.was_asked; });
  }

  [[nodiscard]] time_point now() const noexcept { return now_; }
  /// When the first of this round's answers changes.
  [[nodiscard]] std::optional<time_point> next_due() const noexcept { return next_due_; }

private:
  struct entry {
    time_point since;
    bool was_asked = true;
  };

  std::map<std::string, entry> entries_;
  time_point now_;
  std::optional<time_point> next_due_;
};

}  // namespace troupe::allocation
