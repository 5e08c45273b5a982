#include "actors/search/search_service.hpp"

#include <caf/send.hpp>

#include "actors/cluster/dated_names.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/search/link_readers.hpp"
#include "actors/search/look_ups.hpp"
#include "actors/search/one_request.hpp"
#include "actors/search/paging/hold_call.hpp"
#include "actors/search/paging/hold_census.hpp"
#include "actors/search/planning.hpp"
#include "actors/search/remote/locating.hpp"
#include "actors/search/remote/remote_links.hpp"
#include "actors/search/scope_finder.hpp"
#include "actors/search/spawn.hpp"
#include "actors/shard/held_views.hpp"
#include "actors/shard/reader.hpp"

namespace troupe {
namespace {

job canceller_of(cancellable_actor actor) {
  return [actor = std::move(actor)] { caf::anon_send(actor, cancel_search{}); };
}

}  // namespace

struct search_service::parts {
  parts(const node_context& node, links& peers, const cluster_service& cluster,
        const shard_directory& shards, copy_chooser& chooser, const get_service& gets,
        remote_transports transports)
      : node(node),
        cluster(cluster),
        gets(gets),
        own_holds(node, cluster, held_views::users::members),
        guest_holds(node, cluster, held_views::users::other_clusters),
        remotes(node, cluster, transports.outward),
        guests(node, transports.inward, link_policy::answer),
        for_members(node, peers, shards, own_holds),
        for_guests(node, guests, shards, guest_holds),
        finder(node, peers, cluster, chooser, remotes, readers) {}

  [[nodiscard]] search_plan plan(search_call call) const {
    resolve_dated_names(call.indices, node);
    const state_ptr state = cluster.state();
    settle_hold(call, state->globals().settings);
    search_plan plan = begin_plan(call.search, call.options, state->globals().settings, node.now());
    plan.hold = call.hold;
    if (!names_other_clusters(call.indices) && (!call.hold || call.hold->opens()))
      plan.scope = finder.find_here(*state, call);
    if (!plan.scope || needs_look_ups(plan.search, *plan.scope))
      plan.look_up = [this](const search_plan& found, callback<parsed_search> next) {
        look_up_documents(node, *cluster.state(), gets, found.search, *found.scope,
                          std::move(next));
      };
    plan.find_scope = [this, call = std::move(call),
                       deadline = plan.deadline](callback<scope_ptr> next) {
      finder.find(call, deadline, std::move(next));
    };
    return plan;
  }

  [[nodiscard]] guide_actor spawn_guide() const {
    return spawn_for_one_request<guide_actor, wire<schema::LocateRequest>>(
        node, [this](const auto& request, const auto& out) {
          out.deliver(answer_locate(*cluster.state(), *request));
        });
  }

  const node_context& node;
  const cluster_service& cluster;
  const get_service& gets;
  held_views own_holds;
  held_views guest_holds;
  /// For this node's own searches, by loop.
  std::vector<reader_actor> readers;
  remote_links remotes;
  /// From other clusters. Its routes lead only to guides and readers.
  links guests;
  link_readers for_members;
  link_readers for_guests;
  scope_finder finder;
};

search_service::search_service(const node_context& node, links& peers,
                               const cluster_service& cluster, const shard_directory& shards,
                               copy_chooser& chooser, const get_service& gets,
                               remote_transports remotes)
    : parts_(std::make_unique<parts>(node, peers, cluster, shards, chooser, gets, remotes)) {
  for (std::size_t loop = 0; loop < node.jobs.parallelism(); ++loop)
    parts_->readers.push_back(spawn_reader(node, shards, {}, &parts_->own_holds));
  parts_->guests.route<wire<schema::LocateRequest>>(
      [&own = *parts_](const wire<schema::LocateRequest>&, link_id) { return own.spawn_guide(); });
}

search_service::~search_service() = default;

void search_service::start() const {
  const state_ptr state = parts_->cluster.state();
  const link_end self{state->globals().cluster_uuid, state->own_id(), state->origin().self.run, ""};
  parts_->guests.start(self);
  parts_->remotes.start(self);
}

void search_service::stop() const {
  parts_->remotes.stop();
  parts_->guests.stop();
  parts_->for_guests.stop();
  parts_->for_members.stop();
  parts_->own_holds.stop();
  parts_->guest_holds.stop();
  for (const reader_actor& reader : parts_->readers)
    caf::anon_send_exit(reader, caf::exit_reason::user_shutdown);
}

std::vector<remote_status> search_service::remotes() const {
  return parts_->remotes.statuses();
}

job search_service::search(search_call call, callback<search_outcome> next) const {
  search_plan plan = parts_->plan(std::move(call));
  const search_actor search = spawn_search(parts_->node, plan);
  ask(search, std::move(plan), std::move(next));
  return canceller_of(search);
}

job search_service::search_many(std::vector<search_call> calls, std::size_t max_concurrent,
                                callback<std::vector<search_outcome>> next) const {
  const std::size_t count = calls.size();
  auto plan_of = [&service = *parts_, calls = std::move(calls)](std::size_t place) mutable {
    return service.plan(std::move(calls[place]));
  };
  const batch_actor batch = spawn_batch(parts_->node);
  ask(batch, search_batch{count, max_concurrent, std::move(plan_of)},
      [next = std::move(next)](outcome<batch_report> report) mutable {
        next(attempt([&] { return std::move(report.value().outcomes); }));
      });
  return canceller_of(batch);
}

void search_service::tend_holds(const hold_order& order, callback<hold_report> next) const {
  carry_out(order, parts_->finder, std::move(next));
}

}  // namespace troupe
