#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <chrono>
#include <memory>
#include <optional>
#include <random>
#include <utility>

#include "actors/runtime/node_context.hpp"
#include "actors/runtime/outcome.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {

/// Where a callback leaves its outcome.
template <class T>
class awaited {
public:
  [[nodiscard]] auto next() const {
    return [slot = slot_](outcome<T> result) { slot->emplace(std::move(result)); };
  }
  [[nodiscard]] bool ready() const { return slot_->has_value(); }
  /// Throws unless it is ready.
  [[nodiscard]] outcome<T>& result() const { return slot_->value(); }

private:
  std::shared_ptr<std::optional<outcome<T>>> slot_ = std::make_shared<std::optional<outcome<T>>>();
};

/// A `node_context` in one thread, in virtual time and on a disk in memory.
struct stepped_system {
  struct stepped_config : caf::actor_system_config {
    stepped_config() {
      set("scheduler.policy", caf::atom("testing"));
      set("logger.inline-output", true);
    }
  };

  stepped_system() { storage.create_directory(context.data_path); }

  /// Runs actors, but no jobs, until none can go on.
  void run_actors() { scheduler.run(); }

  void settle() {
    do
      run_actors();
    while (jobs.run_one());
  }

  void advance(std::chrono::nanoseconds time) {
    scheduler.clock().advance_time(time);
    settle();
  }

  /// Calls `begin(callback<T>)`, settles, and returns what the callback got.
  template <class T, class Begin>
  outcome<T> complete(Begin begin) {
    const awaited<T> answer;
    begin(answer.next());
    settle();
    return std::move(answer.result());
  }

  fake_disk storage;
  std::mt19937_64 random{1};
  stepped_config config;
  caf::actor_system system{config};
  caf::scheduler::test_coordinator& scheduler =
      dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler());
  manual_executor jobs;
  node_context context{system,
                       jobs,
                       storage,
                       "/data",
                       [] { return 1'700'000'000'000; },
                       [this] { return random(); }};
};

}  // namespace troupe
