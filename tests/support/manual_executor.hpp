#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <random>
#include <set>

#include "engine/base/executor.hpp"

namespace troupe {

/// Queues jobs until a test runs them, on the test's thread.
class manual_executor final : public executor {
public:
  /// Runs jobs in the order they came.
  manual_executor() = default;
  /// Runs jobs in an order that `seed` decides.
  explicit manual_executor(std::uint64_t seed) : random_(std::in_place, seed) {}

  void submit(job_kind kind, job work) override;
  [[nodiscard]] std::size_t parallelism() const noexcept override { return 2; }

  /// False if no job could run.
  bool run_one();
  /// Runs jobs, and those that they submit, until none can run. Returns how many ran.
  std::size_t run_all();

  /// Keeps the jobs of a kind in the queue until it is released.
  void hold(job_kind kind) { held_.insert(kind); }
  void release(job_kind kind) { held_.erase(kind); }

  [[nodiscard]] std::size_t queued() const noexcept { return queue_.size(); }

private:
  struct queued_job {
    job_kind kind;
    job work;
  };

  std::deque<queued_job> queue_;
  std::set<job_kind> held_;
  std::optional<std::mt19937_64> random_;
};

}  // namespace troupe
