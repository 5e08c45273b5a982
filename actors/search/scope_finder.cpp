#include "actors/search/scope_finder.hpp"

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

}  // namespace

scope_ptr scope_finder::find_here(const cluster_state& state, const search_call& call) const {
  const read_preference preference = read_preference::parse(call.preference);
  return settle(locate_here(state, call, call.indices, preference), state, preference);
}

void scope_finder::find(const search_call& call,
                        std::optional<std::chrono::steady_clock::time_point> deadline,
                        callback<scope_ptr> next) const {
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
  locate_in_remotes(node_, remotes_, std::move(questions), deadline,
                    [this, state, preference, whole = std::move(whole), others = std::move(others),
                     next = std::move(next)](outcome<remote_scopes> found) mutable {
                      next(attempt([&] {
                        for (std::size_t i = 0; i < others.size(); ++i)
                          append_remote(whole, others[i], std::move(found.value()[i]));
                        return settle(std::move(whole), *state, preference);
                      }));
                    });
}

search_scope scope_finder::locate_here(const cluster_state& state, const search_call& call,
                                       std::string_view indices,
                                       const read_preference& preference) const {
  search_scope scope =
      locate_shards(state, {indices, call.index_options, call.routing, preference});
  note_links(scope, peers_);
  // The reader of the caller's loop, so that two loops never share a mailbox.
  for (search_scope::node& node : scope.nodes)
    node.reader = node.is_local ? readers_[current_loop_number() % readers_.size()]
                                : peers_.to<reader_actor>(node.id);
  return scope;
}

scope_ptr scope_finder::settle(search_scope scope, const cluster_state& state,
                               const read_preference& preference) const {
  settle_slots(scope, state.globals().settings);
  chooser_.arrange(scope, preference);
  return std::make_shared<const search_scope>(std::move(scope));
}

}  // namespace troupe
