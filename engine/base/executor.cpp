#include "engine/base/executor.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>

namespace troupe {
namespace {

/// Outlives `parallel_for`, because a helper may start after every task is done.
class shared_tasks {
public:
  shared_tasks(std::size_t count, absl::FunctionRef<void(std::size_t)> task)
      : count_(count), task_(task) {}

  void work() {
    std::unique_lock lock{mutex_};
    while (next_ < count_ && !failure_) {
      const std::size_t index = next_++;
      ++running_;
      lock.unlock();
      const std::exception_ptr failure = run(index);
      lock.lock();
      --running_;
      if (!failure_)
        failure_ = failure;
    }
    idle_.notify_all();
  }

  void wait() {
    std::unique_lock lock{mutex_};
    idle_.wait(lock, [this] { return running_ == 0; });
    if (failure_)
      std::rethrow_exception(failure_);
  }

private:
  std::exception_ptr run(std::size_t index) noexcept {
    try {
      task_(index);
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  std::size_t count_;
  absl::FunctionRef<void(std::size_t)> task_;
  std::mutex mutex_;
  std::condition_variable idle_;
  std::size_t next_ = 0;
  std::size_t running_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void parallel_for(executor& jobs, job_kind kind, std::size_t count,
                  absl::FunctionRef<void(std::size_t)> task) {
  const auto tasks = std::make_shared<shared_tasks>(count, task);
  for (std::size_t helper = 1; helper < std::min(count, jobs.parallelism()); ++helper)
    jobs.submit(kind, [tasks] { tasks->work(); });
  tasks->work();
  tasks->wait();
}

}  // namespace troupe
