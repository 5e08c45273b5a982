#include <fmt/core.h>

#include <tuple>

#include "actors/cluster/allocation/edits.hpp"
#include "actors/cluster/allocation/rules.hpp"
#include "actors/cluster/allocation/steps.hpp"

namespace troupe::allocation {
namespace {

tenure tenure_on(const node_row& node, const shard_row& shard) {
  return {node.who->run, shard.index->state->times_opened};
}

bool has_leader(const shard_row& shard) {
  const seat* primary = shard.primary();
  return primary != nullptr && primary->node->is_up() &&
         shard.placement->granted == tenure_on(*primary->node, shard);
}

void replace_primary(chart& cluster, shard_row& shard, waits& timers) {
  const auto is_fit = [&](const seat& at) {
    return at.copy->state == copy_state::in_sync && at.node->is_up() &&
           (at.copy->failure.empty() || has_waited(timers, shard, *at.copy, retry_delay(*at.copy)));
  };
  const auto rank = [&](const seat& at) {
    const bool has_restarted = at.copy->started.run != at.node->who->run;
    return std::tuple{at.copy->failures,
                      !at.node->is_healthy(),
                      !at.is_active,
                      has_restarted,
                      at.copy->node != shard.placement->primary,
                      at.copy->is_leaving,
                      at.copy->node != shard.placement->successor,
                      at.node->primaries};
  };
  if (const seat* chosen = best_seat(shard, is_fit, rank))
    promote(cluster, shard, *chosen->node);
}

/// Copies leave the in-sync set only for a primary that is known to have opened. Until then they
/// hold up no write, and any of them may turn out to be the one that is needed.
void evict(chart& cluster, shard_row& shard) {
  const auto must_go = [&](const seat& at) {
    if (at.copy->state != copy_state::in_sync)
      return !at.node->is_up() && at.copy->state != copy_state::absent;
    return (!at.node->is_up() || !at.copy->failure.empty()) && shard.has_active_primary();
  };
  while (const seat* lost = find_seat(shard, must_go)) {
    cluster.edit(shard, [&](shard_placement& next) {
      reassign(next, lost->copy->node,
               lost->node->is_up() ? copy_state::failed : copy_state::absent);
    });
  }
}

/// A shard that never had a copy in sync has nothing to wait for. `repair` places it again.
void abandon_lost_copies(chart& cluster, shard_row& shard) {
  while (const seat* lost = find_seat(shard, [](const seat& at) { return !at.node->is_up(); }))
    cluster.edit(shard, [&](shard_placement& next) { drop_copy(next, lost->copy->node); });
  if (shard.primary() != nullptr && !has_leader(shard))
    promote(cluster, shard, *shard.primary()->node);
}

void call_off_handover(chart& cluster, shard_row& shard) {
  const std::string& successor = shard.placement->successor;
  const auto is_ready = [&](const seat& at) { return at.is_active && at.copy->node == successor; };
  if (!successor.empty() && find_seat(shard, is_ready) == nullptr)
    cluster.edit(shard, [](shard_placement& next) { next.successor.clear(); });
}

}  // namespace

void fail_over(chart& cluster, waits& timers) {
  // Promotions go first: writes wait for them and then for leases, too.
  for (shard_row& shard : cluster.shards()) {
    if (!has_leader(shard))
      replace_primary(cluster, shard, timers);
  }
  for (shard_row& shard : cluster.shards()) {
    if (shard.is_new())
      abandon_lost_copies(cluster, shard);
    else
      evict(cluster, shard);
    call_off_handover(cluster, shard);
  }
}

void promote(chart& cluster, shard_row& shard, const node_row& node) {
  cluster.edit(shard, [&](shard_placement& next) {
    begin_term(next, node.who->id, tenure_on(node, shard), cluster.is_clustered());
  });
}

bool has_waited(waits& timers, const shard_row& shard, const shard_copy& copy,
                std::chrono::nanoseconds time) {
  return timers.has_lasted(fmt::format("{} {} {} {}", shard.index->state->uuid, shard.number,
                                       copy.assignment, copy.failures),
                           time);
}

}  // namespace troupe::allocation
