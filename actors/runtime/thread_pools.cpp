#include "actors/runtime/thread_pools.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace troupe {

std::size_t usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return std::thread::hardware_concurrency();  // More cores than the set can hold.
  return static_cast<std::size_t>(CPU_COUNT(&allowed));
}

class thread_pools::pool {
public:
  pool(const char* name, std::size_t max_threads, int niceness)
      : name_(name), max_threads_(max_threads), niceness_(niceness) {}

  ~pool() {
    {
      const std::lock_guard lock{mutex_};
      stopping_ = true;
    }
    for (worker& each : workers_) {
      each.wake.notify_one();
      each.thread.join();
    }
  }

  void submit(job work) {
    std::unique_lock lock{mutex_};
    queue_.push_back(std::move(work));
    ++submitted_;
    if (!idle_.empty()) {
      // The thread that slept last has the warmest caches.
      worker* const chosen = idle_.back();
      idle_.pop_back();
      chosen->asleep = false;
      lock.unlock();
      chosen->wake.notify_one();
    } else if (workers_.size() < max_threads_) {
      worker& added = workers_.emplace_back();
      added.thread = std::thread{[this, &added] { run(added); }};
    }
  }

  /// Returns how many jobs have ever been submitted.
  std::uint64_t wait_until_idle() {
    std::unique_lock lock{mutex_};
    all_idle_.wait(lock, [this] { return idle_.size() == workers_.size(); });
    return submitted_;
  }

private:
  struct worker {
    std::thread thread;
    std::condition_variable wake;
    bool asleep = false;
  };

  void run(worker& self) {
    pthread_setname_np(pthread_self(), name_);
    if (niceness_ != 0)
      setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), niceness_);
    std::unique_lock lock{mutex_};
    while (!stopping_) {
      if (queue_.empty()) {
        self.asleep = true;
        idle_.push_back(&self);
        all_idle_.notify_all();
        self.wake.wait(lock, [&] { return !self.asleep || stopping_; });
        continue;
      }
      job work = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      work();
      work = nullptr;
      lock.lock();
    }
  }

  const char* name_;
  std::size_t max_threads_;
  int niceness_;
  std::mutex mutex_;
  std::condition_variable all_idle_;
  std::deque<job> queue_;
  std::deque<worker> workers_;
  std::vector<worker*> idle_;
  std::uint64_t submitted_ = 0;
  bool stopping_ = false;
};

thread_pools::thread_pools(std::size_t cores) : cores_(cores) {
  constexpr std::size_t spare_sync_threads = 16;
  constexpr int merge_niceness = 10;
  // In the order of `job_kind`.
  pools_.push_back(std::make_unique<pool>("search", cores, 0));
  pools_.push_back(std::make_unique<pool>("write", cores, 0));
  pools_.push_back(std::make_unique<pool>("sync", cores + spare_sync_threads, 0));
  pools_.push_back(std::make_unique<pool>("build", cores, 0));
  pools_.push_back(std::make_unique<pool>("merge", cores, merge_niceness));
}

thread_pools::~thread_pools() {
  wait_until_idle();
}

void thread_pools::submit(job_kind kind, job work) {
  pools_[static_cast<std::size_t>(kind)]->submit(std::move(work));
}

void thread_pools::wait_until_idle() {
  // A job may submit to a pool that was already seen idle, so look until nothing has changed.
  std::uint64_t submitted = 0;
  std::uint64_t submitted_before = 0;
  do {
    submitted_before = std::exchange(submitted, 0);
    for (const auto& each : pools_)
      submitted += each->wait_until_idle();
  } while (submitted != submitted_before);
}

}  // namespace troupe
