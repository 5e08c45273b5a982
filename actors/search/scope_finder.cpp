#include "actors/search/scope_finder.hpp"

#include "actors/cluster/blocks.hpp"
#include "actors/cluster/dated_names.hpp"
#include "actors/cluster/remote_clusters.hpp"
#include "actors/runtime/links.hpp"
#include "actors/runtime/scheduler.hpp"
#include "actors/search/copy_chooser.hpp"
#include "actors/search/planning.hpp"
#include "actors/search/remote/locating.hpp"
#include "actors/search/remote/locator.hpp"
#include "actors/search/scope_builder.hpp"

namespace troupe {
namespace {

/// Throws the failure of a cluster that may not be skipped.
void append_remote(search_scope& whole, const cluster_part& part, outcome<search_scope> found) {
  cluster_tally cluster{part.cluster, part.indices, part.skip_unavailable};
  if (found.ok() || !part.skip_unavailable)
    return append_cluster(whole, std::move(cluster), std::move(found.value()));
  cluster.failure = found.failure();
  append_cluster(whole, std::move(cluster), {});
}

/// `located` has an answer for each of the scope's other clusters. Throws as `append_remote` does.
void reach_remote_holders(search_scope& scope, schema::HoldId::Reader hold,
                          remote_scopes& located) {
  auto answer = located.begin();
  for (std::uint32_t place = 0; place < scope.clusters.size(); ++place) {
    cluster_tally& cluster = scope.clusters[place];
    if (cluster.name.empty())
      continue;
    outcome<search_scope>& found = *answer++;
    if (!found.ok() && cluster.skip_unavailable) {
      cluster.failure = found.failure();
      continue;
    }
    for (const search_scope::node& there : found.value().nodes)
      for (unsigned node = 0; node < scope.nodes.size(); ++node)
        if (hold.getNodes()[node].getCluster() == place && scope.nodes[node].id == there.id)
          scope.nodes[node] = there;
  }
}

}  // namespace

scope_ptr scope_finder::find_here(const cluster_state& state, const search_call& call) const {
  const read_preference preference = read_preference::parse(call.preference);
  return settle(locate_here(state, call, call.indices, preference), state, call, preference);
}

void scope_finder::find(const search_call& call,
                        std::optional<std::chrono::steady_clock::time_point> deadline,
                        callback<scope_ptr> next) const {
  if (call.hold && !call.hold->opens())
    return find_held(call, deadline, std::move(next));
  const state_ptr state = cluster_.state();
  if (!names_other_clusters(call.indices))
    return next(find_here(*state, call));

  const read_preference preference = read_preference::parse(call.preference);
  search_scope whole;
  std::vector<cluster_part> others;
  std::vector<remote_question> questions;
  for (cluster_part& part :
       split_by_cluster(call.indices, remote_clusters_in(state->globals().settings))) {
    if (part.cluster.empty()) {
      append_cluster(whole, {"", part.indices},
                     locate_here(*state, call, part.indices, preference));
      continue;
    }
    resolve_dated_names(part.indices, node_);
    questions.push_back({part.cluster, locate_request(part.indices, call.index_options,
                                                      call.routing, call.preference)});
    others.push_back(std::move(part));
  }
  if (deadline)
    *deadline += deadline_grace;
  locate_in_remotes(
      node_, remotes_, std::move(questions), deadline,
      [this, state, call, preference, whole = std::move(whole), others = std::move(others),
       next = std::move(next)](outcome<remote_scopes> found) mutable {
        next(attempt([&] {
          for (std::size_t i = 0; i < others.size(); ++i)
            append_remote(whole, others[i], std::move(found.value()[i]));
          return settle(std::move(whole), *state, call, preference);
        }));
      });
}

search_scope scope_finder::locate_here(const cluster_state& state, const search_call& call,
                                       std::string_view indices,
                                       const read_preference& preference) const {
  search_scope scope =
      locate_shards(state, {indices, call.index_options, call.routing, preference});
  note_links(scope, peers_);
  for (search_scope::node& node : scope.nodes)
    node.reader = reader_on(node);
  return scope;
}

reader_actor scope_finder::reader_on(const search_scope::node& node) const {
  // The reader of the caller's loop, so that two loops never share a mailbox.
  return node.is_local ? readers_[current_loop_number() % readers_.size()]
                       : peers_.to<reader_actor>(node.id);
}

search_scope::node scope_finder::reach(std::string node_id, const cluster_state& state) const {
  search_scope::node node{std::move(node_id)};
  node.is_local = node.id == state.own_id();
  if (node.is_local || state.find_member(node.id))
    node.reader = reader_on(node);
  return node;
}

std::vector<search_scope::node> scope_finder::data_nodes() const {
  const state_ptr state = cluster_.state();
  std::vector<search_scope::node> nodes;
  for (const member_ptr& member : state->members())
    if (member->holds_data && state->is_up(member->id))
      nodes.push_back(reach(member->id, *state));
  return nodes;
}

void scope_finder::find_holders(const hold_id& hold,
                                std::optional<std::chrono::steady_clock::time_point> deadline,
                                callback<search_scope> next) const {
  const state_ptr state = cluster_.state();
  search_scope scope = scope_of(*hold);
  for (unsigned place = 0; place < scope.nodes.size(); ++place)
    if (scope.clusters.empty() || scope.clusters[hold->getNodes()[place].getCluster()].name.empty())
      scope.nodes[place] = reach(scope.nodes[place].id, *state);
  // Another cluster is asked only for the addresses of its nodes.
  std::vector<remote_question> questions;
  for (const cluster_tally& cluster : scope.clusters)
    if (!cluster.name.empty())
      questions.push_back(
          {cluster.name, locate_request(cluster.indices, {.ignore_unavailable = true}, "", "")});
  locate_in_remotes(node_, remotes_, std::move(questions), deadline,
                    [hold, scope = std::move(scope),
                     next = std::move(next)](outcome<remote_scopes> found) mutable {
                      next(attempt([&] {
                        reach_remote_holders(scope, *hold, found.value());
                        return std::move(scope);
                      }));
                    });
}

void scope_finder::find_held(const search_call& call,
                             std::optional<std::chrono::steady_clock::time_point> deadline,
                             callback<scope_ptr> next) const {
  const auto settle_held = [state = cluster_.state(), call](search_scope& scope) {
    check_blocks(*state, index_access::read);
    for (const search_scope::index& held : scope.indices)
      if (const index_ptr index = state->find_by_uuid(held.uuid); index && !index->closed)
        check_blocks(*state, *index, index_access::read);
    for (search_scope::shard& shard : scope.shards) {
      if (scope.nodes[shard.copies[0]].reader)
        continue;
      shard.copies.clear();
      shard.absence = std::make_shared<const search_scope::no_copy>(
          search_scope::no_copy{no_such_context(call.hold->token)});
    }
    boost_indices(scope, call.search.request(), *state, {});
    return std::make_shared<const search_scope>(std::move(scope));
  };
  find_holders(read_hold_id(call.hold->id, call.hold->kind), deadline,
               [settle_held, next = std::move(next)](outcome<search_scope> scope) mutable {
                 next(attempt([&] { return settle_held(scope.value()); }));
               });
}

scope_ptr scope_finder::settle(search_scope scope, const cluster_state& state,
                               const search_call& call, const read_preference& preference) const {
  settle_slots(scope, state.globals().settings);
  boost_indices(scope, call.search.request(), state, call.index_options);
  chooser_.arrange(scope, preference);
  return std::make_shared<const search_scope>(std::move(scope));
}

}  // namespace troupe
