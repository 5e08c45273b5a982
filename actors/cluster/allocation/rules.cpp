#include "actors/cluster/allocation/rules.hpp"

#include <algorithm>
#include <tuple>

namespace troupe::allocation {
namespace {

bool needs_first_copy(const shard_row& shard) {
  return std::ranges::all_of(shard.seats,
                             [](const seat& at) { return at.copy->state == copy_state::failed; });
}

/// Breaks ties differently for each shard. Otherwise nodes would pair off, and the loss of one
/// would put all its work on one other.
std::uint64_t scatter(std::size_t shard, std::size_t node) {
  const std::uint64_t mixed = ((shard << 20U) + node + 1) * 0x9e3779b97f4a7c15;
  return (mixed ^ (mixed >> 32U)) * 0x9e3779b97f4a7c15;
}

}  // namespace

obstacle obstacle_to(const shard_row& shard, const node_row& node) {
  if (!node.who->holds_data)
    return obstacle::holds_no_data;
  if (!node.is_healthy())
    return node.is_up() ? obstacle::doubtful : obstacle::down;
  if (shard.seat_on(node) != nullptr)
    return obstacle::has_copy;
  return objection_to(*shard.index, node).empty() ? obstacle::none : obstacle::filtered;
}

std::string_view objection_to(const index_row& index, const node_row& node) {
  return node.objection.empty() ? index.policy.filter.objection_to(*node.who) : node.objection;
}

bool is_welcome(const index_row& index, const node_row& node) {
  return node.who->holds_data && objection_to(index, node).empty();
}

bool may_add_copy(const shard_row& shard) {
  const copy_kinds& allowed = shard.index->policy.may_place;
  return needs_first_copy(shard) ? allowed.primaries : allowed.replicas;
}

bool is_source_busy(const chart& cluster, const shard_row& shard) {
  return shard.has_active_primary() &&
         shard.primary()->node->outgoing >= cluster.policy().max_outgoing;
}

bool is_target_busy(const chart& cluster, const shard_row& shard, const node_row& node) {
  return node.incoming >= cluster.policy().max_incoming && !shard.is_new();
}

int copies_in_zone(const shard_row& shard, const node_row& node, const node_row* ignored) {
  return static_cast<int>(std::ranges::count_if(shard.seats, [&](const seat& at) {
    return at.node->zone == node.zone && at.node != ignored && !at.copy->is_leaving;
  }));
}

node_row* best_home(chart& cluster, const shard_row& shard, const node_row* replaced) {
  // Replicas leave the nodes with few primaries free for the primaries that are placed next.
  const int sign_of_primaries = needs_first_copy(shard) ? 1 : -1;
  const auto ordinal = static_cast<std::size_t>(&shard - cluster.shards().data());
  node_row* best = nullptr;
  std::tuple<int, bool, int, int, bool, int, std::uint64_t> best_rank;
  for (node_row& node : cluster.nodes()) {
    if (obstacle_to(shard, node) != obstacle::none)
      continue;
    const std::tuple rank{copies_in_zone(shard, node, replaced), node.is_shunned,
                          cluster.copies_of(*shard.index, node), node.copies,
                          is_target_busy(cluster, shard, node),  sign_of_primaries * node.primaries,
                          scatter(ordinal, node.position)};
    if (best == nullptr || rank < best_rank) {
      best = &node;
      best_rank = rank;
    }
  }
  return best;
}

std::chrono::seconds retry_delay(const shard_copy& copy) {
  return std::chrono::seconds{1 << (std::clamp(copy.failures, 1U, 7U) - 1)};
}

}  // namespace troupe::allocation
