#pragma once

#include <atomic>
#include <caf/actor_cast.hpp>
#include <caf/delegated.hpp>
#include <caf/mailbox_element.hpp>
#include <caf/response_type.hpp>
#include <caf/typed_actor.hpp>
#include <caf/typed_event_based_actor.hpp>
#include <chrono>
#include <memory>
#include <tuple>
#include <utility>

#include "actors/runtime/outcome.hpp"
#include "actors/runtime/wire.hpp"
#include "engine/base/executor.hpp"

// How Troupe's actors are written. A behaviour calls `prepare_actor` and returns handlers made by
// `on_request` and `on_message`, so that no failure kills an actor or leaves a caller waiting:
//
//   prepare_actor(self);
//   return {on_request<question, answer>(self, [self](question& asked, const reply<answer>& out) {
//     run_job(self, jobs, job_kind::search, [asked] { return think(asked); },
//             or_fail(out, [out](answer found) { out.deliver(std::move(found)); }));
//   })};
namespace troupe {

/// Lets `self` receive continuations, and log stray messages and errors instead of dying of them.
void prepare_actor(caf::scheduled_actor* self);

/// Calls `work` and logs what it throws.
void run_logged(absl::FunctionRef<void()> work) noexcept;

/// Where the answer to one request goes. See `reply`.
class reply_address {
public:
  /// Takes over the request that `self` is handling.
  explicit reply_address(caf::scheduled_actor* self);
  reply_address(const reply_address&) = delete;
  reply_address& operator=(const reply_address&) = delete;
  ~reply_address();

  void send(caf::message content);
  void fail(const error& failure);

private:
  caf::strong_actor_ptr from_;
  caf::strong_actor_ptr to_;
  caf::message_id id_;
  caf::execution_unit* loop_;
  std::atomic_flag answered_;
};

/// The duty to answer a request. Unlike CAF's promises, any thread may use it. The first answer
/// counts; if every copy is dropped without one, the asker gets `errors::unanswered`.
template <class T>
class reply {
public:
  explicit reply(caf::scheduled_actor* self) : address_(std::make_shared<reply_address>(self)) {}

  void deliver(T value) const { address_->send(caf::make_message(std::move(value))); }
  void fail(const error& failure) const { address_->fail(failure); }

  /// So that it can serve as a `callback<T>`.
  void operator()(outcome<T> result) const {
    result.ok() ? deliver(std::move(result.value())) : fail(result.failure());
  }

private:
  std::shared_ptr<reply_address> address_;
};

/// The handler for `caf::replies_to<Request>::with<Answer>`. It calls
/// `handle(Request&, const reply<Answer>&)`; an exception becomes the answer.
template <class Request, class Answer, class Handle>
[[nodiscard]] auto on_request(caf::scheduled_actor* self, Handle handle) {
  return [self, handle = std::move(handle)](Request& asked) mutable {
    const reply<Answer> out{self};
    if (const auto step = attempt([&] { handle(asked, out); }); !step.ok())
      out.fail(step.failure());
    return caf::delegated<Answer>{};
  };
}

/// The handler for `caf::reacts_to<Message>`. It calls `handle(Message&)` and logs an exception.
template <class Message, class Handle>
[[nodiscard]] auto on_message(Handle handle) {
  return [handle = std::move(handle)](Message& received) mutable {
    run_logged([&] { handle(received); });
  };
}

/// A way into an actor from any thread. It keeps the actor alive, and wakes it on the loop where
/// it was made, which is usually the one that holds the client's connection.
class actor_door {
public:
  explicit actor_door(caf::scheduled_actor* self);

  /// Runs `work` as one of the actor's handlers, unless the actor has quit. Logs what it throws.
  void post(job work) const;

private:
  caf::strong_actor_ptr actor_;
  caf::execution_unit* loop_;
};

/// Makes a callback for the engine: any thread may copy and call it, and `next` then runs as a
/// handler of `self`, with copies of the arguments.
template <class Next>
[[nodiscard]] auto in_context(caf::scheduled_actor* self, Next next) {
  return [door = actor_door{self}, shared = std::make_shared<Next>(std::move(next))](auto... args) {
    door.post([shared, values = std::tuple{std::move(args)...}]() mutable {
      std::apply(*shared, std::move(values));
    });
  };
}

/// Runs `work` in the executor, then `next(outcome<R>)` as a handler of `self`. `R` is what `work`
/// returns, or `done`.
template <class Work, class Next>
void run_job(caf::scheduled_actor* self, executor& jobs, job_kind kind, Work work, Next next) {
  jobs.submit(kind,
              [door = actor_door{self}, work = std::move(work), next = std::move(next)]() mutable {
                door.post([next = std::move(next), result = attempt(work)]() mutable {
                  next(std::move(result));
                });
              });
}

/// Runs `work` as a handler of `self` after `delay`. Until then, or until it quits, `self` lives.
void run_after(caf::scheduled_actor* self, std::chrono::nanoseconds delay, job work);

/// What the typed actor `Handle` answers to `Request`.
template <class Handle, class Request>
using answer_to =
    caf::detail::tl_head_t<caf::response_type_t<typename Handle::signatures, Request>>;

/// Sends a request from an actor, then runs `next(outcome<Answer>)` as its handler. `next` is
/// copied. A timeout stays armed until it ends or `self` quits, so a long-lived actor should pass
/// `caf::infinite`; a local receiver always answers.
template <class Self, class Handle, class Request, class Next>
void ask_from(Self* self, const Handle& receiver, caf::duration timeout, Request asked, Next next) {
  using answer = answer_to<Handle, Request>;
  self->request(receiver, timeout, std::move(asked))
      .then(
          [next](answer& value) mutable {
            run_logged([&] { next(outcome<answer>{std::move(value)}); });
          },
          [next](caf::error& failure) mutable {
            run_logged([&] { next(outcome<answer>{from_caf_error(failure)}); });
          });
}

/// The untyped half of `ask`.
void ask_untyped(const caf::strong_actor_ptr& receiver, caf::message asked,
                 callback<caf::type_erased_tuple*> next);

/// Sends a request from outside any actor. `next(outcome<Answer>)` is called exactly once, and must
/// be quick: it runs on a loop.
template <class Handle, class Request, class Next>
void ask(const Handle& receiver, Request asked, Next next) {
  using answer = answer_to<Handle, Request>;
  ask_untyped(caf::actor_cast<caf::strong_actor_ptr>(receiver), caf::make_message(std::move(asked)),
              [next = std::move(next)](outcome<caf::type_erased_tuple*> result) mutable {
                if (result.ok())
                  next(outcome<answer>{std::move(result.value()->get_mutable_as<answer>(0))});
                else
                  next(outcome<answer>{result.failure()});
              });
}

}  // namespace troupe
