#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/base/executor.hpp"

namespace troupe {

/// The cores that this process may run on.
[[nodiscard]] std::size_t usable_cores();

/// A pool of threads for each kind of job. A thread starts when a job first finds none idle.
/// The queues are bounded by those who submit: by the bytes of requests in flight, and by each
/// shard's buffers.
class thread_pools final : public executor {
public:
  explicit thread_pools(std::size_t cores);
  /// Waits for every job, and for the jobs that those submit.
  ~thread_pools() override;

  void submit(job_kind kind, job work) override;
  [[nodiscard]] std::size_t parallelism() const noexcept override { return cores_; }

  /// Returns at a moment when no job is waiting or running.
  void wait_until_idle();

private:
  class pool;

  std::size_t cores_;
  std::vector<std::unique_ptr<pool>> pools_;
};

}  // namespace troupe
