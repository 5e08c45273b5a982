#include "tests/harness/simulated_time.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <cstdlib>

namespace troupe {
namespace {

using namespace std::chrono_literals;

trace_level level_asked_for() {
  const char* const asked = std::getenv("TROUPE_TRACE");
  return static_cast<trace_level>(asked != nullptr ? std::atoi(asked) : 0);
}

}  // namespace

timeline::timeline(std::uint64_t seed) : luck_(seed), trace_level_(level_asked_for()) {
  divert_log([this](log_level level, std::string_view text) {
    if (running_ != nullptr && !running_->is_alive())
      return;
    log_.push_back({level, running_ != nullptr ? running_->name() : "", std::string{text}});
    constexpr std::array names{"info", "warning", "error"};
    if (traces(trace_level::events))
      trace(log_.back().node,
            fmt::format("{}: {}", names.at(static_cast<std::size_t>(level)), text));
  });
}

timeline::~timeline() {
  while (!events_.empty())  // An event's destructor may add another.
    cancel(events_.begin()->first);
  divert_log({});
}

void timeline::after(virtual_time delay, job work) {
  add(delay, {nullptr, {}, std::move(work)});
}

void timeline::cancel(ticket event) {
  // Unlike `erase`, this destroys the event only once the map is whole again.
  const auto cancelled = events_.extract(event);
}

void timeline::run_for(virtual_time span) {
  run_until([] { return false; }, span);
}

bool timeline::run_until(absl::FunctionRef<bool()> is_over, virtual_time patience) {
  const virtual_time limit = now_ + patience;
  while (!is_over()) {
    if (!step(limit)) {
      now_ = limit;
      return false;
    }
  }
  return true;
}

bool timeline::poll_until(absl::FunctionRef<bool()> is_over, virtual_time patience) {
  const virtual_time began = now_;
  while (!is_over()) {
    if (now_ - began >= patience)
      return false;
    run_for(10ms + (now_ - began) / 4);
  }
  return true;
}

void timeline::trace(std::string_view who, std::string_view what) const {
  if (traces(trace_level::events))
    fmt::print(stderr, "{:11.6f} {:<7} {}\n", std::chrono::duration<double>{now_}.count(), who,
               absl::StrReplaceAll(absl::string_view{what.data(), what.size()}, {{"\n", " "}}));
}

void timeline::complain(std::string problem) {
  trace("PROBLEM", problem);
  problems_.push_back(std::move(problem));
}

timeline::ticket timeline::add(virtual_time delay, event due) {
  const ticket place{now_ + std::max(delay, virtual_time{}), ++added_};
  events_.emplace(place, std::move(due));
  return place;
}

bool timeline::step(virtual_time limit) {
  if (events_.empty() || events_.begin()->first.first > limit)
    return false;
  auto next = events_.extract(events_.begin());
  now_ = next.key().first;
  fingerprint_ = (fingerprint_ ^ static_cast<std::uint64_t>(now_.count())) * 0x100000001b3;
  event& due = next.mapped();
  if (due.owner != nullptr)
    due.owner->take(due.way, std::move(due.work));
  else
    due.work();
  return true;
}

void timeline::turn_to(const process* next) {
  running_ = next;
  if (observer_)
    observer_(next);
}

timeline::ticket process::after(lane way, virtual_time delay, job work) {
  return is_alive_ ? time_.add(delay, {this, way, std::move(work)}) : timeline::ticket{};
}

void process::run(absl::FunctionRef<void()> work) const {
  const process* const before = time_.running_;
  time_.turn_to(this);
  const absl::Cleanup turn_back = [&] { time_.turn_to(before); };
  work();
}

void process::pause() {
  is_paused_ = true;
  for (backlog& each : lanes_)
    each.is_held = true;
}

void process::resume() {
  is_paused_ = false;
  for (backlog& each : lanes_) {
    const virtual_time latest = time_.luck().one_in(4) ? 20ms : 1ms;
    time_.after(time_.luck().between(0ms, latest), [self = shared_from_this(), &each] {
      if (self->is_paused_)
        return;
      each.is_held = false;
      for (job& work : std::exchange(each.events, {}))
        self->run([&] { std::exchange(work, nullptr)(); });
    });
  }
}

void process::end() {
  if (!std::exchange(is_alive_, false))
    return;
  std::vector<timeline::ticket> own;
  for (const auto& [place, due] : time_.events_)
    if (due.owner == this)
      own.push_back(place);
  run([&] {
    for (const timeline::ticket& place : own)
      time_.cancel(place);
    for (backlog& each : lanes_)
      each.events.clear();
  });
}

void process::take(lane way, job work) {
  backlog& waiting = lanes_.at(static_cast<std::size_t>(way));
  if (waiting.is_held)
    waiting.events.push_back(std::move(work));
  else
    run([&] { std::exchange(work, nullptr)(); });
}

}  // namespace troupe
