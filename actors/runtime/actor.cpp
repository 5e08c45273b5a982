#include "actors/runtime/actor.hpp"

#include <caf/actor_clock.hpp>
#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>

#include "actors/runtime/log.hpp"
#include "actors/runtime/scheduler.hpp"

namespace troupe {
namespace {

/// Shared only because CAF wants to be able to copy any message.
struct continuation {
  std::shared_ptr<job> work;
};

}  // namespace
}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::continuation)

namespace troupe {
namespace {

caf::mailbox_element_ptr make_continuation(job work) {
  return caf::make_mailbox_element(nullptr, caf::make_message_id(), {},
                                   continuation{std::make_shared<job>(std::move(work))});
}

caf::result<caf::message> handle_unmatched(caf::scheduled_actor* self, caf::message_view& view) {
  if (view.content().match_elements<continuation>()) {
    run_logged([&] { (*view.content().get_as<continuation>(0).work)(); });
    return caf::delegated<caf::message>{};
  }
  log_error(
      fmt::format("{} got an unexpected message: {}", self->name(), view.content().stringify()));
  return caf::sec::unexpected_message;
}

/// Stands for a caller that is no actor. It lives for one answer.
class asker final : public caf::event_based_actor {
public:
  asker(caf::actor_config& config, callback<caf::type_erased_tuple*> next)
      : caf::event_based_actor(config), next_(std::move(next)) {}

  const char* name() const override { return "asker"; }

  caf::behavior make_behavior() override {
    return {[](troupe::done) {}};  // An actor without a behaviour would quit at once.
  }

  caf::invoke_message_result consume(caf::mailbox_element& answer) override {
    auto& content = answer.content();
    if (content.match_elements<caf::error>())
      finish(from_caf_error(content.get_as<caf::error>(0)));
    else
      finish(&content);
    quit();
    return caf::invoke_message_result::consumed;
  }

  /// Also called when the last reference goes, as it does when the request is dropped.
  void on_exit() override {
    if (next_)
      finish(error{errors::unanswered, "the request was dropped without an answer"});
  }

private:
  void finish(outcome<caf::type_erased_tuple*> result) {
    run_logged([&] { std::exchange(next_, nullptr)(std::move(result)); });
  }

  callback<caf::type_erased_tuple*> next_;
};

}  // namespace

void prepare_actor(caf::scheduled_actor* self) {
  self->set_default_handler(caf::scheduled_actor::default_handler{handle_unmatched});
  self->set_error_handler([](caf::scheduled_actor* actor, caf::error& failure) {
    log_warning(
        fmt::format("{} got an error: {}", actor->name(), from_caf_error(failure).reason()));
  });
}

void run_logged(absl::FunctionRef<void()> work) noexcept {
  if (const auto result = attempt(work); !result.ok())
    log_error(fmt::format("a handler failed: {}", result.failure().reason()));
}

reply_address::reply_address(caf::scheduled_actor* self)
    : from_(self->ctrl()),
      to_(std::move(self->current_mailbox_element()->sender)),
      id_(self->current_mailbox_element()->mid.response_id()),
      loop_(current_loop()) {}

reply_address::~reply_address() {
  if (!answered_.test())
    fail({errors::unanswered, "the request was dropped without an answer"});
}

void reply_address::send(caf::message content) {
  if (answered_.test_and_set() || !to_)
    return;
  std::exchange(to_, nullptr)->enqueue(std::move(from_), id_, std::move(content), loop_);
}

void reply_address::fail(const error& failure) {
  send(caf::make_message(to_caf_error(failure)));
}

actor_door::actor_door(caf::scheduled_actor* self) : actor_(self->ctrl()), loop_(current_loop()) {}

void actor_door::post(job work) const {
  actor_->enqueue(make_continuation(std::move(work)), loop_);
}

void run_after(caf::scheduled_actor* self, std::chrono::nanoseconds delay, job work) {
  auto& clock = self->clock();
  clock.schedule_message(clock.now() + delay, caf::strong_actor_ptr{self->ctrl()},
                         make_continuation(std::move(work)));
}

void ask_untyped(const caf::strong_actor_ptr& receiver, caf::message asked,
                 callback<caf::type_erased_tuple*> next) {
  if (!receiver) {
    next(error{errors::unanswered, "the receiver of the request is not running"});
    return;
  }
  auto sender = receiver->home_system->spawn<asker, caf::lazy_init + caf::hidden>(std::move(next));
  const auto id = caf::actor_cast<asker*>(sender)->new_request_id(caf::message_priority::normal);
  receiver->enqueue(caf::actor_cast<caf::strong_actor_ptr>(std::move(sender)), id, std::move(asked),
                    nullptr);
}

}  // namespace troupe
