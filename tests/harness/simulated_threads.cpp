#include "tests/harness/simulated_threads.hpp"

#include <caf/actor_clock.hpp>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/execution_unit.hpp>
#include <caf/scheduled_actor.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>
#include <caf/send.hpp>
#include <caf/system_messages.hpp>
#include <map>
#include <stdexcept>

#include "actors/cli/node.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

class virtual_clock final : public caf::actor_clock {
public:
  /// Each process counts from another moment, as each machine does.
  explicit virtual_clock(process& owner)
      : owner_(owner), origin_(owner.time().luck().between(1h, 1000h)) {}

  [[nodiscard]] time_point now() const noexcept override { return origin_ + owner_.time().now(); }
  void lose_time(virtual_time span) { origin_ -= span; }

  void set_ordinary_timeout(time_point due, caf::abstract_actor* self, caf::atom_value type,
                            std::uint64_t id) override {
    set_multi_timeout(due, self, type, id);
  }
  void set_multi_timeout(time_point due, caf::abstract_actor* self, caf::atom_value type,
                         std::uint64_t id) override {
    schedule_message(due, self->ctrl(),
                     caf::make_mailbox_element(self->ctrl(), caf::make_message_id(), {},
                                               caf::timeout_msg{type, id}));
  }
  void set_request_timeout(time_point due, caf::abstract_actor* self, caf::message_id id) override {
    schedule_message(due, self->ctrl(),
                     caf::make_mailbox_element(self->ctrl(), id, {},
                                               caf::make_error(caf::sec::request_timeout)));
  }
  void schedule_message(time_point due, caf::strong_actor_ptr receiver,
                        caf::mailbox_element_ptr content) override {
    const alarm_id id{receiver->id(), ++added_};
    auto ring = [this, id, due, receiver, content = std::move(content)]() mutable {
      alarms_.erase(id);
      if (now() < due)
        schedule_message(due, std::move(receiver), std::move(content));
      else
        receiver->enqueue(std::move(content), nullptr);
    };
    const virtual_time lateness = 50us;
    alarms_.emplace(id, owner_.after(lane::timers, due - now() + lateness, std::move(ring)));
  }
  void schedule_message(time_point /*due*/, caf::group /*target*/, caf::strong_actor_ptr /*sender*/,
                        caf::message /*content*/) override {
    throw std::logic_error{"the simulation has no groups of actors"};
  }

  void cancel_ordinary_timeout(caf::abstract_actor* /*self*/, caf::atom_value /*type*/) override {}
  void cancel_request_timeout(caf::abstract_actor* /*self*/, caf::message_id /*id*/) override {}
  void cancel_timeouts(caf::abstract_actor* self) override {
    // Cancelling an alarm may end another actor, and so change the map.
    for (auto owned = alarms_.lower_bound({self->id(), 0});
         owned != alarms_.end() && owned->first.first == self->id();
         owned = alarms_.lower_bound({self->id(), 0}))
      owner_.time().cancel(alarms_.extract(owned).mapped());
  }
  void cancel_all() override {
    for (const auto& alarm : std::exchange(alarms_, {}))
      owner_.time().cancel(alarm.second);
  }

private:
  using alarm_id = std::pair<caf::actor_id, std::uint64_t>;

  process& owner_;
  time_point origin_;
  std::uint64_t added_ = 0;
  std::map<alarm_id, timeline::ticket> alarms_;
};

virtual_time duration_of(job_kind kind, dice& luck) {
  constexpr std::array<virtual_time, 5> longest{200us, 200us, 2ms, 5ms, 20ms};
  const virtual_time usual = longest.at(static_cast<std::size_t>(kind));
  return luck.between(usual / 10, luck.one_in(50) ? 10 * usual : usual);
}

}  // namespace

class simulated_threads::scheduler final : public caf::scheduler::abstract_coordinator,
                                           private caf::execution_unit {
public:
  scheduler(caf::actor_system& system, simulated_threads& threads)
      : abstract_coordinator(system),
        execution_unit(&system),
        threads_(threads),
        luck_(threads.owner_.time().luck()),
        clock_(threads.owner_) {}

  void enqueue(caf::resumable* woken) override {
    // CAF hands over a reference.
    caf::strong_actor_ptr actor{static_cast<caf::scheduled_actor*>(woken)->ctrl(), false};
    living_.try_emplace(actor->id(), actor.get());
    threads_.schedule(lane::actors, luck_.between(1us, luck_.one_in(100) ? 1ms : 20us),
                      [this, actor = std::move(actor)]() mutable { step(std::move(actor)); });
  }

  virtual_clock& clock() noexcept override { return clock_; }
  void start() override {}
  void stop() override { threads_.wind_up(*this); }

  /// False if there was none.
  bool end_actors() {
    const auto ended = std::exchange(living_, {});
    for (const auto& known : ended)
      if (const caf::strong_actor_ptr actor = known.second.lock())
        caf::anon_send_exit(actor, caf::exit_reason::kill);
    return !ended.empty();
  }

private:
  static caf::scheduled_actor& body_of(const caf::strong_actor_ptr& actor) {
    return *static_cast<caf::scheduled_actor*>(actor->get());
  }

  void exec_later(caf::resumable* woken) override { enqueue(woken); }

  void step(caf::strong_actor_ptr actor) {
    const auto result = body_of(actor).resume(this, 1 + luck_.below(8));
    if (result == caf::resumable::done)
      living_.erase(actor->id());
    else if (result == caf::resumable::resume_later)
      enqueue(static_cast<caf::scheduled_actor*>(actor.release()->get()));
  }

  simulated_threads& threads_;
  dice& luck_;
  virtual_clock clock_;
  std::map<caf::actor_id, caf::weak_actor_ptr> living_;
};

simulated_threads::simulated_threads(process& owner) : owner_(owner) {
  // All systems share it, since it takes longer to make than a system does.
  static caf::actor_system_config config;
  if (config.module_factories.empty()) {
    config.set("logger.inline-output", true);
    add_node_messages(config);
  }
  config.module_factories = {
      [this](caf::actor_system& system) { return new scheduler(system, *this); }};
  system_ = std::make_unique<caf::actor_system>(config);
  system_->await_actors_before_shutdown(false);
}

simulated_threads::~simulated_threads() {
  owner_.end();
  wind_up();
}

void simulated_threads::submit(job_kind kind, job work) {
  const virtual_time delay = job_delays_.at(static_cast<std::size_t>(kind));
  schedule(lane::jobs, duration_of(kind, owner_.time().luck()) + delay, std::move(work));
}

void simulated_threads::slow_down(job_kind kind, virtual_time delay) {
  job_delays_.at(static_cast<std::size_t>(kind)) = delay;
}

void simulated_threads::lose_time(virtual_time span) {
  loops().clock().lose_time(span);
}

void simulated_threads::wind_up() {
  wind_up(loops());
}

void simulated_threads::wind_up(scheduler& actors) {
  constexpr std::size_t most_steps = 1'000'000;
  std::size_t steps = 0;
  do {
    for (; !pending_.empty() && steps < most_steps; ++steps)
      pending_.extract(pending_.begin()).mapped()();
    if (steps == most_steps)
      owner_.time().complain(owner_.name() + " keeps busy without waiting, once its disk is off");
    steps %= most_steps;
  } while (actors.end_actors());
}

void simulated_threads::schedule(lane way, virtual_time delay, job work) {
  pending_.emplace(++scheduled_, std::move(work));
  owner_.after(way, delay, [this, way, number = scheduled_] {
    pending_.extract(number).mapped()();
    if (way == lane::jobs && after_job_)
      after_job_();
  });
}

simulated_threads::scheduler& simulated_threads::loops() const {
  return static_cast<scheduler&>(system_->scheduler());
}

}  // namespace troupe
