#include <algorithm>
#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/stateful_actor.hpp>
#include <map>

#include "actors/runtime/actor.hpp"
#include "actors/search/spawn.hpp"

namespace troupe {
namespace {

/// Whatever the client asks for.
constexpr std::size_t max_concurrent_searches = 256;

class batch {
public:
  batch(batch_actor::pointer self, const node_context& node, search_batch searches,
        reply<batch_report> out)
      : self_(self), node_(node), searches_(std::move(searches)), out_(std::move(out)) {
    report_.outcomes.resize(searches_.count);
  }
  batch(const batch&) = delete;
  batch& operator=(const batch&) = delete;

  ~batch() {
    for (const auto& [place, search] : running_)
      caf::anon_send(search, cancel_search{});
  }

  /// Starts as many searches as there is room for, and answers once none is left.
  void advance() {
    const std::size_t limit = std::min(searches_.max_concurrent, max_concurrent_searches);
    for (; next_ < searches_.count && running_.size() < limit; ++next_)
      if (const auto started = attempt([this] { start(next_); }); !started.ok())
        report_.outcomes[next_] = started.failure();
    if (!running_.empty())
      return;
    out_.deliver(std::move(report_));
    self_->quit();
  }

  void cancel() {
    out_.fail(search_cancelled());
    self_->quit();
  }

private:
  void start(std::size_t place) {
    search_plan plan = searches_.plan_of(place);
    plan.in_batch = searches_.count > 1 && searches_.max_concurrent > 1;
    const search_actor& search = running_[place] = spawn_search(node_, plan);
    ask_from(self_, search, caf::infinite, std::move(plan),
             [this, place](outcome<search_outcome> answer) {
               report_.outcomes[place] = answer.ok() ? std::move(answer.value()) : answer.failure();
               running_.erase(place);
               advance();
             });
  }

  batch_actor::pointer self_;
  const node_context& node_;
  search_batch searches_;
  reply<batch_report> out_;
  std::size_t next_ = 0;
  std::map<std::size_t, search_actor> running_;
  batch_report report_;
};

struct batch_state {
  static inline const char* name = "search batch";
  std::optional<batch> searches;
};

batch_actor::behavior_type batch_behavior(batch_actor::stateful_pointer<batch_state> self,
                                          const node_context* node) {
  prepare_actor(self);
  return {
      on_request<search_batch, batch_report>(
          self,
          [self, node](search_batch& searches, const reply<batch_report>& out) {
            self->state.searches.emplace(self, *node, std::move(searches), out).advance();
          }),
      on_message<cancel_search>([self](cancel_search) { self->state.searches.value().cancel(); }),
  };
}

}  // namespace

batch_actor spawn_batch(const node_context& node) {
  return node.system.spawn<caf::lazy_init + caf::hidden>(batch_behavior, &node);
}

}  // namespace troupe
