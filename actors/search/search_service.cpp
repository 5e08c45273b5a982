#include "actors/search/search_service.hpp"

#include <caf/send.hpp>

#include "actors/cluster/dated_names.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/scheduler.hpp"
#include "actors/search/planning.hpp"
#include "actors/search/spawn.hpp"
#include "actors/shard/reader.hpp"

namespace troupe {
namespace {

job canceller_of(cancellable_actor actor) {
  return [actor = std::move(actor)] { caf::anon_send(actor, cancel_search{}); };
}

}  // namespace

struct search_service::parts {
  /// Picks the reader of the caller's loop, so that two loops never share a mailbox.
  [[nodiscard]] search_plan plan(search_call call) const {
    resolve_dated_names(call.indices, node);
    return plan_search(std::move(call), *cluster.state(),
                       readers[current_loop_number() % readers.size()], node.now());
  }

  const node_context& node;
  const cluster_service& cluster;
  std::vector<reader_actor> readers;
};

search_service::search_service(const node_context& node, const cluster_service& cluster,
                               const shard_directory& shards)
    : parts_(std::make_unique<parts>(parts{node, cluster, {}})) {
  for (std::size_t loop = 0; loop < node.jobs.parallelism(); ++loop)
    parts_->readers.push_back(spawn_reader(node, shards));
}

search_service::~search_service() = default;

void search_service::stop() const {
  for (const reader_actor& reader : parts_->readers)
    caf::anon_send_exit(reader, caf::exit_reason::user_shutdown);
}

job search_service::search(search_call call, callback<search_outcome> next) const {
  search_plan plan = parts_->plan(std::move(call));
  const coordinator_actor coordinator = spawn_coordinator(parts_->node);
  ask(coordinator, std::move(plan), std::move(next));
  return canceller_of(coordinator);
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

}  // namespace troupe
