#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include "actors/runtime/actor.hpp"
#include "actors/search/failures.hpp"
#include "actors/search/node_pace.hpp"
#include "actors/search/phase_choices.hpp"
#include "actors/search/search_timeline.hpp"
#include "actors/search/shard_table.hpp"
#include "engine/phases/search_request.hpp"
#include "engine/phases/untrusted.hpp"

namespace troupe {

/// Sends a coordinator's requests to its shards' readers. It keeps to the search's deadline, checks
/// what other clusters answer, and marks in the table what becomes of each shard.
class shard_asker {
public:
  /// Runs the handling of an answer as one step of the search.
  using stepper = std::function<void(absl::FunctionRef<void()>)>;

  /// Borrows its arguments.
  shard_asker(coordinator_actor::pointer self, const node_context& node, const search_plan& plan,
              shard_table& shards, search_timeline& timeline, stepper step)
      : self_(self),
        node_(node),
        plan_(plan),
        shards_(shards),
        timeline_(timeline),
        step_(std::move(step)) {}

  /// With its target.
  template <class Request>
  [[nodiscard]] message_builder<Request> request_to(std::uint32_t slot) const {
    message_builder<Request> request;
    write_target(request->initTarget(), plan_, slot, shards_.pin(slot), shards_.node(slot).id);
    return request;
  }

  /// Also with the time that is left.
  template <class Request>
  [[nodiscard]] message_builder<Request> timed_request_to(std::uint32_t slot) const {
    auto request = request_to<Request>(slot);
    if (plan_.deadline)
      request->setTimeLimitNanos(
          std::max<std::chrono::nanoseconds>(*plan_.deadline - node_.now(), {}).count());
    return request;
  }

  /// Also with the statistics to score by.
  template <class Request>
  [[nodiscard]] message_builder<Request> ranking_request_to(std::uint32_t slot) const {
    auto request = timed_request_to<Request>(slot);
    if (plan_.statistics)
      request->setStatistics(**plan_.statistics);
    return request;
  }

  /// Calls `on_answer(wire<Result>)`. If the copy fails, the shard lines up for its next.
  template <class Request, class OnAnswer>
  void ask(std::uint32_t slot, message_builder<Request> request, OnAnswer on_answer) {
    ask(slot, std::move(request), on_answer,
        [this, slot](const error& cause) { shards_.try_next_copy(slot, cause); });
  }

  template <class Request, class OnAnswer, class OnFailure>
  void ask(std::uint32_t slot, message_builder<Request> request, OnAnswer on_answer,
           OnFailure on_failure) {
    const std::chrono::nanoseconds wait = patience();
    if (wait.count() <= 0)
      return give_up_on(slot);
    answer_limits limits{hits_wanted(plan_).window(), false, plan_.search.request().suggest.get()};
    if constexpr (std::is_same_v<Request, schema::QueryRequest>)
      limits.also_fetch = request->getAlsoFetch();
    const pace_timer timer{shards_.node(slot).pace.get(), node_};
    ask_from(self_, shards_.pin(slot).reader(), caf::duration{wait},
             shard_request<Request>{plan_.search, std::move(request).finish(), self_},
             [this, slot, limits, timer, on_answer, on_failure](auto answer) {
               timer.stop(node_);
               step_([&] {
                 if (plan_.scope->is_foreign(slot))
                   vet(answer, [&limits](auto result) { check_answer(result, limits); });
                 if (!answer.ok())
                   return patience().count() > 0 ? on_failure(answer.failure()) : give_up_on(slot);
                 if (!keeps_view(*answer.value()))
                   shards_.pin(slot).forget();
                 shards_.mark(slot, shard_state::ready);
                 timeline_.note(slot, shards_.node(slot).id, *answer.value());
                 on_answer(answer.value());
               });
             });
  }

  /// Fails the shard instead if the client has ruled out partial results.
  [[nodiscard]] bool accept_timeout(std::uint32_t slot);
  /// Whether a timeout has been accepted.
  [[nodiscard]] bool timed_out() const noexcept { return timed_out_; }

private:
  [[nodiscard]] std::chrono::nanoseconds patience() const;
  void give_up_on(std::uint32_t slot);

  coordinator_actor::pointer self_;
  const node_context& node_;
  const search_plan& plan_;
  shard_table& shards_;
  search_timeline& timeline_;
  stepper step_;
  bool timed_out_ = false;
};

}  // namespace troupe
