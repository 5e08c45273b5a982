#include "actors/search/remote/locator.hpp"

#include <algorithm>
#include <caf/actor_system.hpp>
#include <caf/stateful_actor.hpp>

#include "actors/runtime/actor.hpp"
#include "actors/search/failures.hpp"
#include "actors/search/remote/locating.hpp"
#include "actors/search/remote/remote_links.hpp"

namespace troupe {
namespace {

struct locate_order {
  std::vector<remote_question> questions;
  std::chrono::steady_clock::time_point deadline;
};

struct locate_report {
  remote_scopes scopes;
};

}  // namespace
}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::locate_order)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::locate_report)

namespace troupe {
namespace {

constexpr error_kind unreachable{"connect_transport_exception", 503};
constexpr std::chrono::seconds locate_patience{10};
/// Only while a link is new, which is at most `dial_patience`.
constexpr std::chrono::milliseconds dial_poll{10};

using locator_actor = caf::typed_actor<caf::replies_to<locate_order>::with<locate_report>>;

bool has_linked_copies(const search_scope& scope) {
  return std::ranges::all_of(scope.shards, [&](const search_scope::shard& shard) {
    return shard.absence || std::ranges::any_of(shard.copies, [&](std::uint32_t node) {
             return scope.nodes[node].is_linked;
           });
  });
}

class locator {
public:
  locator(locator_actor::pointer self, const node_context& node, remote_links& remotes,
          locate_order order, reply<locate_report> out)
      : self_(self),
        node_(node),
        remotes_(remotes),
        order_(std::move(order)),
        out_(std::move(out)),
        tries_(order_.questions.size()),
        unsettled_(order_.questions.size()) {
    report_.scopes.resize(unsettled_, search_scope{});
  }

  void start() {
    for (std::size_t place = 0; place < tries_.size(); ++place)
      ask_next_node(place);
  }

private:
  struct failed_tries {
    std::vector<std::string> peers;
    std::optional<error> last;
  };

  void ask_next_node(std::size_t place) {
    const remote_question& question = order_.questions[place];
    const remote_links::reach reach = remotes_.reach_of(question.cluster);
    const auto untried = std::ranges::find_if(reach.linked, [&](const std::string& peer) {
      return std::ranges::count(tries_[place].peers, peer) == 0;
    });
    const std::chrono::nanoseconds left = order_.deadline - node_.now();
    if (left.count() <= 0 || (untried == reach.linked.end() && !reach.is_dialling))
      return give_up(place);
    if (untried == reach.linked.end())
      return run_after(self_, dial_poll, [this, place] { ask_next_node(place); });
    ask_from(self_, remotes_.peers().to<guide_actor>(*untried), caf::duration{left},
             question.request,
             [this, place, peer = *untried](outcome<wire<schema::LocateResult>> answer) {
               take_answer(place, peer, std::move(answer));
             });
  }

  void take_answer(std::size_t place, const std::string& peer,
                   outcome<wire<schema::LocateResult>> answer) {
    const std::string& cluster = order_.questions[place].cluster;
    vet(answer, [&](schema::LocateResult::Reader located) {
      check_located(located);
      remotes_.learn(cluster, peer, located);
    });
    if (answer.ok())
      return await_links(place, answer.value(), read_located(*answer.value(), cluster));
    if (is_clients_error(answer.failure()))
      return settle(place, answer.failure());
    tries_[place].peers.push_back(peer);
    tries_[place].last = answer.failure();
    ask_next_node(place);
  }

  void await_links(std::size_t place, const wire<schema::LocateResult>& answer,
                   search_scope scope) {
    const std::string& cluster = order_.questions[place].cluster;
    for (unsigned i = 0; i < scope.nodes.size(); ++i) {
      const std::string peer =
          remote_links::peer_name(cluster, as_view(answer->getNodes()[i].getAddress()));
      scope.nodes[i].reader = remotes_.peers().to<reader_actor>(peer);
      scope.nodes[i].is_linked = remotes_.peers().is_linked(peer);
    }
    if (has_linked_copies(scope) || node_.now() >= order_.deadline ||
        !remotes_.reach_of(cluster).is_dialling)
      return settle(place, std::move(scope));
    run_after(self_, dial_poll, [this, place, answer, scope = std::move(scope)]() mutable {
      await_links(place, answer, std::move(scope));
    });
  }

  void give_up(std::size_t place) {
    error failure{unreachable, "unable to connect to the remote cluster [{}]",
                  order_.questions[place].cluster};
    settle(place, tries_[place].last ? std::move(failure).caused_by(*tries_[place].last) : failure);
  }

  void settle(std::size_t place, outcome<search_scope> scope) {
    report_.scopes[place] = std::move(scope);
    if (--unsettled_ > 0)
      return;
    out_.deliver(std::move(report_));
    self_->quit();
  }

  locator_actor::pointer self_;
  const node_context& node_;
  remote_links& remotes_;
  locate_order order_;
  reply<locate_report> out_;
  /// By question.
  std::vector<failed_tries> tries_;
  std::size_t unsettled_;
  locate_report report_;
};

struct locator_state {
  static inline const char* name = "locator";
  std::optional<locator> asking;
};

locator_actor::behavior_type locator_behavior(locator_actor::stateful_pointer<locator_state> self,
                                              const node_context* node, remote_links* remotes) {
  prepare_actor(self);
  return {on_request<locate_order, locate_report>(
      self, [self, node, remotes](locate_order& order, const reply<locate_report>& out) {
        self->state.asking.emplace(self, *node, *remotes, std::move(order), out).start();
      })};
}

}  // namespace

void locate_in_remotes(const node_context& node, remote_links& remotes,
                       std::vector<remote_question> questions,
                       std::optional<std::chrono::steady_clock::time_point> deadline,
                       callback<remote_scopes> next) {
  if (questions.empty())
    return next(remote_scopes{});
  const auto latest = node.now() + locate_patience;
  ask(node.system.spawn<caf::lazy_init + caf::hidden>(locator_behavior, &node, &remotes),
      locate_order{std::move(questions), std::min(deadline.value_or(latest), latest)},
      [next = std::move(next)](outcome<locate_report> report) mutable {
        next(attempt([&] { return std::move(report.value().scopes); }));
      });
}

}  // namespace troupe
