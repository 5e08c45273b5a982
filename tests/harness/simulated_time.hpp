#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "actors/runtime/log.hpp"
#include "engine/base/executor.hpp"

namespace troupe {

/// A span of virtual time, or a moment as the span since the simulation began.
using virtual_time = std::chrono::nanoseconds;

/// Draws that are the same with every standard library.
class dice {
public:
  explicit dice(std::uint64_t seed) : bits_(seed) {}

  std::uint64_t bits() { return bits_(); }
  std::size_t below(std::size_t limit) { return bits_() % limit; }
  bool one_in(std::size_t count) { return count != 0 && below(count) == 0; }
  virtual_time between(virtual_time least, virtual_time most) {
    return least + virtual_time{below(static_cast<std::size_t>((most - least).count()) + 1)};
  }
  template <class Range>
  auto pick(const Range& choices) {
    return choices[below(choices.size())];
  }

private:
  std::mt19937_64 bits_;
};

/// The kinds of event that a process hears of. Each stands for threads of its own, so after a pause
/// they wake in any order.
enum class lane : std::uint8_t { actors, timers, jobs, network, store, clients };

enum class trace_level : std::uint8_t {
  off,
  /// The nodes' logs, faults, and requests with their answers.
  events,
  /// Also each frame and each commit.
  traffic,
};

struct log_line {
  log_level level;
  std::string node;
  std::string text;
};

class process;

/// Virtual time: a list of events, of which the earliest runs next. It takes over the product's
/// log, so only one may exist at a time. `TROUPE_TRACE=1` or `2` prints a trace on standard error.
class timeline {
public:
  using ticket = std::pair<virtual_time, std::uint64_t>;

  explicit timeline(std::uint64_t seed);
  timeline(const timeline&) = delete;
  ~timeline();

  [[nodiscard]] virtual_time now() const noexcept { return now_; }
  [[nodiscard]] dice& luck() noexcept { return luck_; }

  /// For events outside any process. Those that are due together keep their order.
  void after(virtual_time delay, job work);
  void cancel(ticket event);

  void run_for(virtual_time span);
  /// Asks `is_over` after each event. False if `patience` ran out first.
  bool run_until(absl::FunctionRef<bool()> is_over, virtual_time patience);
  /// The same for a question that is costly, or runs events itself: asks less and less often.
  bool poll_until(absl::FunctionRef<bool()> is_over, virtual_time patience);

  /// Sums up when each event so far ran. Equal runs have equal ones.
  [[nodiscard]] std::uint64_t fingerprint() const noexcept { return fingerprint_; }

  /// Tells `observer` whenever the thread turns to another process, or with null to none.
  void observe(std::function<void(const process*)> observer) { observer_ = std::move(observer); }

  [[nodiscard]] bool traces(trace_level level) const noexcept { return level <= trace_level_; }
  void trace(std::string_view who, std::string_view what) const;
  /// What living processes have logged.
  [[nodiscard]] const std::vector<log_line>& log() const noexcept { return log_; }

  /// Notes that the product broke a rule of its surroundings, or a promise.
  void complain(std::string problem);
  [[nodiscard]] const std::vector<std::string>& problems() const noexcept { return problems_; }

private:
  friend class process;

  struct event {
    process* owner;
    lane way;
    job work;
  };

  ticket add(virtual_time delay, event due);
  bool step(virtual_time limit);
  void turn_to(const process* next);

  dice luck_;
  trace_level trace_level_;
  virtual_time now_{};
  std::uint64_t added_ = 0;
  std::uint64_t fingerprint_ = 0;
  const process* running_ = nullptr;
  std::function<void(const process*)> observer_;
  std::vector<log_line> log_;
  std::vector<std::string> problems_;
  std::map<ticket, event> events_;
};

/// One run of a program: events that are paused together, and dropped together. Make it shared.
class process : public std::enable_shared_from_this<process> {
public:
  process(timeline& time, std::string name) : time_(time), name_(std::move(name)) {}
  ~process() { end(); }

  [[nodiscard]] timeline& time() const noexcept { return time_; }
  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] bool is_alive() const noexcept { return is_alive_; }
  [[nodiscard]] bool is_paused() const noexcept { return is_paused_; }

  /// Drops `work` if the process has ended.
  timeline::ticket after(lane way, virtual_time delay, job work);
  /// Runs `work` now, so that what it logs bears the process's name.
  void run(absl::FunctionRef<void()> work) const;

  void pause();
  void resume();
  void end();

private:
  friend class timeline;

  struct backlog {
    bool is_held = false;
    std::deque<job> events;
  };

  void take(lane way, job work);

  timeline& time_;
  std::string name_;
  bool is_alive_ = true;
  bool is_paused_ = false;
  std::array<backlog, 6> lanes_;
};

}  // namespace troupe
