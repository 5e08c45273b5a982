#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/stateful_actor.hpp>

#include "actors/runtime/actor.hpp"
#include "actors/search/retries.hpp"
#include "actors/search/spawn.hpp"

namespace troupe {
namespace {

class planner {
public:
  planner(search_actor::pointer self, const node_context& node, search_plan plan,
          reply<search_outcome> client)
      : self_(self), node_(node), plan_(std::move(plan)), client_(std::move(client)) {}
  planner(const planner&) = delete;
  planner& operator=(const planner&) = delete;

  ~planner() { caf::anon_send(coordinator_, cancel_search{}); }

  void start() {
    if (!plan_.began)
      plan_.began = node_.now();
    if (const auto pause = pause_before_retry(plan_.retries); pause.count() > 0)
      run_after(self_, pause, [this] { find_scope(); });
    else
      find_scope();
  }

  void conclude(search_outcome outcome) {
    client_.deliver(std::move(outcome));
    self_->quit();
  }

private:
  void find_scope() {
    if (!plan_.find_scope || (plan_.scope && plan_.retries == 0))
      return look_up(plan_.scope);
    const auto found = in_context(self_, [this](outcome<scope_ptr> scope) {
      scope.ok() ? look_up(std::move(scope.value())) : conclude(scope.failure());
    });
    if (const auto asked = attempt([&] { plan_.find_scope(found); }); !asked.ok())
      conclude(asked.failure());
  }

  void look_up(scope_ptr scope) {
    plan_.scope = avoiding(std::move(scope), plan_.earlier_failures);
    const auto begin = std::exchange(plan_.look_up, nullptr);
    if (!begin)
      return coordinate();
    const auto found = in_context(self_, [this](outcome<parsed_search> search) {
      if (!search.ok())
        return conclude(search.failure());
      plan_.search = std::move(search.value());
      coordinate();
    });
    if (const auto asked = attempt([&] { begin(plan_, found); }); !asked.ok())
      conclude(asked.failure());
  }

  void coordinate() {
    coordinator_ = spawn_coordinator(node_);
    ask_from(self_, coordinator_, caf::infinite, std::move(plan_),
             [this](outcome<search_outcome> answer) {
               coordinator_ = nullptr;
               conclude(answer.ok() ? std::move(answer.value()) : answer.failure());
             });
  }

  search_actor::pointer self_;
  const node_context& node_;
  search_plan plan_;
  reply<search_outcome> client_;
  coordinator_actor coordinator_;
};

struct planner_state {
  static inline const char* name = "planner";
  std::optional<planner> search;
};

search_actor::behavior_type planner_behavior(search_actor::stateful_pointer<planner_state> self,
                                             const node_context* node) {
  prepare_actor(self);
  return {
      on_request<search_plan, search_outcome>(
          self,
          [self, node](search_plan& plan, const reply<search_outcome>& client) {
            self->state.search.emplace(self, *node, std::move(plan), client).start();
          }),
      on_message<cancel_search>(
          [self](cancel_search) { self->state.search.value().conclude(search_cancelled()); }),
  };
}

}  // namespace

search_actor spawn_planner(const node_context& node) {
  return node.system.spawn<caf::lazy_init + caf::hidden>(planner_behavior, &node);
}

search_actor spawn_search(const node_context& node, const search_plan& plan) {
  return plan.scope && !plan.look_up ? search_actor{spawn_coordinator(node)} : spawn_planner(node);
}

}  // namespace troupe
