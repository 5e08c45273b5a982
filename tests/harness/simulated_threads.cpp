#include "tests/harness/simulated_threads.hpp"

#include <caf/actor_clock.hpp>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/execution_unit.hpp>
#include <caf/scheduled_actor.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>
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
  scheduler(caf::actor_system& system, process& owner)
      : abstract_coordinator(system), execution_unit(&system), owner_(owner), clock_(owner) {}

  void enqueue(caf::resumable* woken) override {
    // CAF hands over a reference.
    caf::strong_actor_ptr actor{static_cast<caf::scheduled_actor*>(woken)->ctrl(), false};
    if (!owner_.is_alive()) {
      dying_.push_back(std::move(actor));
      return;
    }
    living_.try_emplace(actor->id(), actor.get());
    dice& luck = owner_.time().luck();
    const virtual_time wait = luck.between(1us, luck.one_in(100) ? 1ms : 20us);
    owner_.after(lane::actors, wait,
                 [this, actor = std::move(actor)]() mutable { step(std::move(actor)); });
  }

  virtual_clock& clock() noexcept override { return clock_; }
  void start() override {}
  void stop() override { end_actors(); }

  void end_actors() {
    for (const auto& known : std::exchange(living_, {}))
      if (caf::strong_actor_ptr actor = known.second.lock())
        dying_.push_back(std::move(actor));
    while (!dying_.empty()) {  // One actor's end may wake another.
      for (const caf::strong_actor_ptr& actor : std::exchange(dying_, {})) {
        body_of(actor).quit(caf::exit_reason::kill);
        body_of(actor).finalize();
      }
    }
  }

private:
  static caf::scheduled_actor& body_of(const caf::strong_actor_ptr& actor) {
    return *static_cast<caf::scheduled_actor*>(actor->get());
  }

  void exec_later(caf::resumable* woken) override { enqueue(woken); }

  void step(caf::strong_actor_ptr actor) {
    const auto result = body_of(actor).resume(this, 1 + owner_.time().luck().below(8));
    if (result == caf::resumable::done)
      living_.erase(actor->id());
    else if (result == caf::resumable::resume_later)
      enqueue(static_cast<caf::scheduled_actor*>(actor.release()->get()));
  }

  process& owner_;
  virtual_clock clock_;
  std::map<caf::actor_id, caf::weak_actor_ptr> living_;
  std::vector<caf::strong_actor_ptr> dying_;
};

simulated_threads::simulated_threads(process& owner) : owner_(owner) {
  // All systems share it, since it takes longer to make than a system does.
  static caf::actor_system_config config;
  if (config.module_factories.empty()) {
    config.set("logger.inline-output", true);
    add_node_messages(config);
  }
  config.module_factories = {
      [&owner](caf::actor_system& system) { return new scheduler(system, owner); }};
  system_ = std::make_unique<caf::actor_system>(config);
  system_->await_actors_before_shutdown(false);
}

simulated_threads::~simulated_threads() {
  owner_.end();
  wind_up();
}

void simulated_threads::submit(job_kind kind, job work) {
  const virtual_time delay = job_delays_.at(static_cast<std::size_t>(kind));
  jobs_.emplace(++submitted_, std::move(work));
  owner_.after(lane::jobs, duration_of(kind, owner_.time().luck()) + delay,
               [this, number = submitted_] {
                 jobs_.extract(number).mapped()();
                 if (after_job_)
                   after_job_();
               });
}

void simulated_threads::slow_down(job_kind kind, virtual_time delay) {
  job_delays_.at(static_cast<std::size_t>(kind)) = delay;
}

void simulated_threads::lose_time(virtual_time span) {
  loops().clock().lose_time(span);
}

void simulated_threads::wind_up() {
  for (loops().end_actors(); !jobs_.empty(); loops().end_actors())
    jobs_.extract(jobs_.begin()).mapped()();
}

simulated_threads::scheduler& simulated_threads::loops() const {
  return static_cast<scheduler&>(system_->scheduler());
}

}  // namespace troupe
