#pragma once

#include <array>
#include <caf/fwd.hpp>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>

#include "engine/base/executor.hpp"
#include "tests/harness/simulated_time.hpp"

namespace troupe {

/// Stands for the threads of a process: its event loops, its clock and its pools. Each step of an
/// actor and each job is an event that is due a little later, so the seed decides their order.
class simulated_threads final : public executor {
public:
  /// `owner` must outlive it.
  explicit simulated_threads(process& owner);
  ~simulated_threads() override;

  /// It knows every message of a node.
  [[nodiscard]] caf::actor_system& system() const noexcept { return *system_; }

  void submit(job_kind kind, job work) override;
  [[nodiscard]] std::size_t parallelism() const noexcept override { return 2; }
  /// Adds `delay` to each later job of a kind.
  void slow_down(job_kind kind, virtual_time delay);
  void after_each_job(std::function<void()> check) { after_job_ = std::move(check); }

  /// Sets the steady clock back, which no real one does.
  void lose_time(virtual_time span);

  /// Once the process has ended and is cut off from everything: runs its actors and jobs, but no
  /// timers, until none can go on, and then kills the actors. That frees all that they hold.
  void wind_up();

private:
  class scheduler;

  [[nodiscard]] scheduler& loops() const;
  void schedule(lane way, virtual_time delay, job work);
  void wind_up(scheduler& actors);

  process& owner_;
  std::array<virtual_time, 5> job_delays_{};
  std::function<void()> after_job_;
  /// Jobs and actors' steps. They are kept apart from their events, which end with the process.
  std::map<std::uint64_t, job> pending_;
  std::uint64_t scheduled_ = 0;
  std::unique_ptr<caf::actor_system> system_;
};

}  // namespace troupe
