#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "actors/runtime/node_context.hpp"

namespace troupe {

/// How long a node has lately taken to answer this one's reads. What is known fades, so that a node
/// which is passed over gets a chance again. Any thread may call.
class node_pace {
public:
  using time_point = std::chrono::steady_clock::time_point;

  void note_request(time_point now);
  void note_answer(time_point asked, time_point now);

  /// A moving average, or the time for which the node has answered nothing, if that is longer.
  [[nodiscard]] std::chrono::nanoseconds expected(time_point now) const;

private:
  [[nodiscard]] std::chrono::nanoseconds faded_average(time_point now) const;
  [[nodiscard]] std::optional<std::chrono::nanoseconds> silence(time_point now) const;

  mutable std::mutex mutex_;
  std::chrono::nanoseconds average_{};
  time_point last_answer_;
  /// The first request since the last answer.
  std::optional<time_point> silent_since_;
};

/// Times one request. Without a pace, which must outlive it, it does not even read the clock.
class pace_timer {
public:
  pace_timer(node_pace* pace, const node_context& node) : pace_(pace) {
    if (pace_ != nullptr)
      pace_->note_request(asked_ = node.now());
  }

  void stop(const node_context& node) const {
    if (pace_ != nullptr)
      pace_->note_answer(asked_, node.now());
  }

private:
  node_pace* pace_;
  node_pace::time_point asked_;
};

}  // namespace troupe
