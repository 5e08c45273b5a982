#include "actors/runtime/quiet_clock.hpp"

#include <pthread.h>

#include <caf/abstract_actor.hpp>
#include <caf/actor_control_block.hpp>
#include <caf/group.hpp>
#include <caf/sec.hpp>
#include <caf/system_messages.hpp>

namespace troupe {

quiet_clock::quiet_clock() : thread_([this] { run(); }) {}

quiet_clock::~quiet_clock() {
  if (thread_.joinable())
    stop();
}

void quiet_clock::stop() {
  {
    const std::lock_guard lock{mutex_};
    stopped_ = true;
  }
  wake_.notify_one();
  thread_.join();
  quiet_clock::cancel_all();
}

void quiet_clock::set_ordinary_timeout(time_point due, caf::abstract_actor* self,
                                       caf::atom_value type, std::uint64_t id) {
  set_multi_timeout(due, self, type, id);
}

void quiet_clock::set_multi_timeout(time_point due, caf::abstract_actor* self, caf::atom_value type,
                                    std::uint64_t id) {
  add(due, self->id(), [actor = caf::strong_actor_ptr{self->ctrl()}, type, id] {
    actor->get()->eq_impl(caf::make_message_id(), actor, nullptr, caf::timeout_msg{type, id});
  });
}

void quiet_clock::set_request_timeout(time_point due, caf::abstract_actor* self,
                                      caf::message_id id) {
  add(due, self->id(), [actor = caf::strong_actor_ptr{self->ctrl()}, id] {
    actor->get()->eq_impl(id, actor, nullptr, caf::make_error(caf::sec::request_timeout));
  });
}

void quiet_clock::schedule_message(time_point due, caf::strong_actor_ptr receiver,
                                   caf::mailbox_element_ptr content) {
  const caf::actor_id owner = receiver->id();
  add(due, owner, [receiver = std::move(receiver), content = std::move(content)]() mutable {
    receiver->enqueue(std::move(content), nullptr);
  });
}

void quiet_clock::schedule_message(time_point due, caf::group target, caf::strong_actor_ptr sender,
                                   caf::message content) {
  add(due, caf::invalid_actor_id, [target, sender, content] {
    target->eq_impl(caf::make_message_id(), sender, nullptr, content);
  });
}

// Alarms are destroyed outside the lock: they may hold the last reference to an actor, whose end
// calls the clock again.

void quiet_clock::cancel_timeouts(caf::abstract_actor* self) {
  schedule cancelled;
  const std::lock_guard lock{mutex_};
  auto owned = by_owner_.lower_bound({self->id(), 0});
  while (owned != by_owner_.end() && owned->first.first == self->id()) {
    cancelled.insert(alarms_.extract(owned->second));
    owned = by_owner_.erase(owned);
  }
}

void quiet_clock::cancel_all() {
  schedule cancelled;
  const std::lock_guard lock{mutex_};
  cancelled.swap(alarms_);
  by_owner_.clear();
}

void quiet_clock::add(time_point due, caf::actor_id owner, job ring) {
  const std::lock_guard lock{mutex_};
  if (stopped_)
    return;
  const alarm_id id{owner, added_++};
  by_owner_.emplace(id, alarms_.emplace_hint(alarms_.end(), due, alarm{id, std::move(ring)}));
  if (due < next_wake_) {
    next_wake_ = due;
    wake_.notify_one();
  }
}

void quiet_clock::run() {
  // Most timeouts are further away than this, so setting them wakes nobody.
  constexpr std::chrono::seconds longest_sleep{1};
  pthread_setname_np(pthread_self(), "clock");
  std::unique_lock lock{mutex_};
  while (!stopped_) {
    const time_point woke = now();
    const time_point first = alarms_.empty() ? time_point::max() : alarms_.begin()->first;
    if (first > woke) {
      next_wake_ = std::min(first, woke + longest_sleep);
      wake_.wait_until(lock, time_point{next_wake_});
      continue;
    }
    auto due = alarms_.extract(alarms_.begin());
    by_owner_.erase(due.mapped().id);
    lock.unlock();
    due.mapped().ring();
    due = {};
    lock.lock();
  }
}

}  // namespace troupe
