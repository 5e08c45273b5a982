#include "actors/runtime/scheduler.hpp"

#include <pthread.h>

#include <chrono>
#include <deque>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/execution_unit.hpp>
#include <caf/resumable.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

#include "actors/runtime/quiet_clock.hpp"

namespace troupe {
namespace {

namespace asio = boost::asio;

class event_loop;
thread_local event_loop* this_thread_loop = nullptr;

class event_loop final : public caf::execution_unit {
public:
  event_loop(caf::actor_system& system, std::size_t number)
      : caf::execution_unit(&system), number_(number) {}

  [[nodiscard]] std::size_t number() const noexcept { return number_; }
  asio::io_context& io() noexcept { return io_; }

  void start() {
    thread_ = std::thread{[this] {
      pthread_setname_np(pthread_self(), "loop");
      this_thread_loop = this;
      while (io_.run_one() != 0)
        run_woken();
    }};
  }

  /// Returns once the loop has nothing left to do.
  void stop() {
    keep_running_.reset();
    thread_.join();
  }

  void exec_later(caf::resumable* actor) override {
    if (this_thread_loop == this)
      woken_.push_back(actor);
    else
      run_after_sockets(actor);
  }

  void run_woken() {
    if (woken_.empty() || std::exchange(running_actors_, true))
      return;
    const auto turn_ends = std::chrono::steady_clock::now() + actors_turn;
    while (!woken_.empty()) {
      caf::resumable* const actor = woken_.front();
      woken_.pop_front();
      if (std::chrono::steady_clock::now() > turn_ends ||
          actor->resume(this, messages_per_actor) == caf::resumable::resume_later)
        run_after_sockets(actor);
      else
        intrusive_ptr_release(actor);
    }
    running_actors_ = false;
  }

private:
  // How much actors may do before the sockets get their turn.
  static constexpr std::chrono::milliseconds actors_turn{1};
  static constexpr std::size_t messages_per_actor = 64;

  void run_after_sockets(caf::resumable* actor) {
    asio::post(io_, [this, actor] { woken_.push_back(actor); });
  }

  std::size_t number_;
  asio::io_context io_{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running_{io_.get_executor()};
  std::deque<caf::resumable*> woken_;
  bool running_actors_ = false;
  std::thread thread_;
};

class loop_scheduler final : public caf::scheduler::abstract_coordinator {
public:
  loop_scheduler(caf::actor_system& system, std::size_t count) : abstract_coordinator(system) {
    for (std::size_t i = 0; i < count; ++i)
      loops_.push_back(std::make_unique<event_loop>(system, i));
  }

  event_loop& loop_for_socket() { return *loops_[sockets_++ % loops_.size()]; }

  void enqueue(caf::resumable* actor) override {
    const bool on_own_loop =
        this_thread_loop != nullptr && &this_thread_loop->system() == &system();
    (on_own_loop ? *this_thread_loop : *loops_[next_worker_++ % loops_.size()]).exec_later(actor);
  }

  caf::actor_clock& clock() noexcept override { return clock_; }

  void start() override {
    for (const auto& loop : loops_)
      loop->start();
    abstract_coordinator::start();
  }

  void stop() override {
    stop_actors();
    clock_.stop();
    for (const auto& loop : loops_)
      loop->stop();
  }

private:
  std::vector<std::unique_ptr<event_loop>> loops_;
  std::atomic<std::size_t> sockets_ = 0;
  quiet_clock clock_;
};

}  // namespace

void use_event_loops(caf::actor_system_config& config, std::size_t count) {
  config.module_factories.emplace_back(
      [count](caf::actor_system& system) { return new loop_scheduler(system, count); });
}

asio::io_context& next_event_loop(caf::actor_system& system) {
  return dynamic_cast<loop_scheduler&>(system.scheduler()).loop_for_socket().io();
}

caf::execution_unit* current_loop() noexcept {
  return this_thread_loop;
}

std::size_t current_loop_number() noexcept {
  return this_thread_loop != nullptr ? this_thread_loop->number() : 0;
}

void run_woken_actors() {
  this_thread_loop->run_woken();
}

}  // namespace troupe
