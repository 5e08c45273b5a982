#include "actors/search/node_pace.hpp"

#include <algorithm>
#include <cmath>

namespace troupe {
namespace {

using std::chrono::nanoseconds;

constexpr std::chrono::duration<double> half_life{0.5};
/// An answer moves the average by one part in this many.
constexpr int smoothing = 4;
/// Longer than a frozen node keeps its link. One that is silent for longer is at a costly search.
constexpr std::chrono::seconds longest_silence{2};

}  // namespace

void node_pace::note_request(time_point now) {
  const std::scoped_lock lock{mutex_};
  if (!silence(now))
    silent_since_ = now;
}

void node_pace::note_answer(time_point asked, time_point now) {
  const std::scoped_lock lock{mutex_};
  const nanoseconds before = faded_average(now);
  average_ = before + (now - asked - before) / smoothing;
  last_answer_ = now;
  silent_since_.reset();
}

nanoseconds node_pace::expected(time_point now) const {
  const std::scoped_lock lock{mutex_};
  return std::max(faded_average(now), silence(now).value_or(nanoseconds{}));
}

nanoseconds node_pace::faded_average(time_point now) const {
  const double half_lives = std::max((now - last_answer_) / half_life, 0.0);
  return std::chrono::duration_cast<nanoseconds>(average_ * std::exp2(-half_lives));
}

std::optional<nanoseconds> node_pace::silence(time_point now) const {
  if (!silent_since_ || now - *silent_since_ >= longest_silence)
    return std::nullopt;
  return now - *silent_since_;
}

}  // namespace troupe
