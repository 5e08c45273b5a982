#include <algorithm>
#include <deque>
#include <tuple>
#include <vector>

#include "actors/cluster/allocation/rules.hpp"
#include "actors/cluster/allocation/steps.hpp"

// Nothing here can go round in circles. A move never crowds a zone more. It either evens out an
// index, or evens out the totals and leaves its index as even as it was. Handovers move no copy.
namespace troupe::allocation {
namespace {

/// A handover holds up a shard's writes for a moment, so a node is in only a few at once.
constexpr int max_handovers = 4;

class balancer {
public:
  explicit balancer(chart& cluster) : cluster_(cluster), shards_on_(cluster.nodes().size()) {
    for (node_row& node : cluster.nodes()) {
      if (node.is_healthy() && node.who->holds_data && node.objection.empty())
        nodes_.push_back(&node);
    }
    for (shard_row& shard : cluster.shards()) {
      if (!shard.is_settled())
        continue;
      for (const seat& at : shard.seats)
        shards_on_[at.node->position].push_back(&shard);
    }
  }

  /// Evens out the copies of one index or, given null, of all together.
  void even_out_copies(index_row* index) {
    const auto load = [&](const node_row* node) {
      return index == nullptr ? node->copies : cluster_.copies_of(*index, *node);
    };
    const auto is_lighter = [&](const node_row* left, const node_row* right) {
      return std::tuple{load(left), left->copies, left->position} <
             std::tuple{load(right), right->copies, right->position};
    };
    std::vector<node_row*> nodes = nodes_;
    if (index != nullptr)
      std::erase_if(nodes, [&](const node_row* node) { return !is_welcome(*index, *node); });
    // The heaviest gives to the lightest that can take, and drops out when none can.
    while (nodes.size() > 1 && may_move_more()) {
      const auto heaviest = std::ranges::max_element(nodes, is_lighter);
      std::vector<node_row*> takers;
      for (node_row* node : nodes) {
        if (load(node) + 2 <= load(*heaviest) && !node->is_shunned &&
            node->incoming < cluster_.policy().max_incoming)
          takers.push_back(node);
      }
      if (takers.empty())
        return;
      std::ranges::sort(takers, is_lighter);
      if (std::ranges::none_of(takers, [&](node_row* to) { return give(index, **heaviest, *to); }))
        nodes.erase(heaviest);
    }
  }

  /// A node that is recovering copies is about to have more choice, so it is left out for now.
  void even_out_primaries() {
    std::vector<node_row*> givers = nodes_;
    std::vector<bool> is_dead_end(shards_on_.size());
    while (!givers.empty()) {
      const auto heaviest = std::ranges::max_element(givers, {}, &node_row::primaries);
      if ((*heaviest)->primaries <
          std::ranges::min(nodes_, {}, &node_row::primaries)->primaries + 2)
        return;
      if (!pass_on_a_primary(**heaviest, is_dead_end))
        givers.erase(heaviest);
    }
  }

private:
  [[nodiscard]] bool may_move_more() const {
    return cluster_.policy().max_moves < 0 || cluster_.leaving() < cluster_.policy().max_moves;
  }

  bool give(index_row* index, const node_row& from, const node_row& to) {
    std::span<shard_row* const> shards = shards_on_[from.position];
    if (index != nullptr)
      shards = {std::ranges::lower_bound(shards, index, {}, &shard_row::index),
                std::ranges::upper_bound(shards, index, {}, &shard_row::index)};
    const auto chosen = std::ranges::find_if(
        shards, [&](const shard_row* shard) { return may_move(*shard, from, to); });
    if (chosen == shards.end())
      return false;
    begin_move(cluster_, **chosen, from, to);
    return true;
  }

  [[nodiscard]] bool may_move(const shard_row& shard, const node_row& from,
                              const node_row& to) const {
    if (copies_in_zone(shard, to, &from) > copies_in_zone(shard, from, &from) ||
        obstacle_to(shard, to) != obstacle::none || !shard.is_settled())
      return false;
    const copy_kinds& allowed = shard.index->policy.may_balance;
    return (shard.primary()->node == &from ? allowed.primaries : allowed.replicas) &&
           may_add_copy(shard) && !is_source_busy(cluster_, shard) &&
           cluster_.copies_of(*shard.index, from) > cluster_.copies_of(*shard.index, to);
  }

  [[nodiscard]] static bool is_free(const node_row& node) {
    return node.incoming == 0 && node.handovers < max_handovers;
  }

  /// Looks for the shortest chain of handovers that ends at a node with two primaries fewer, since
  /// the two may share no shard. If there is none, no lighter node finds one among those it
  /// reached.
  bool pass_on_a_primary(const node_row& giver, std::vector<bool>& is_dead_end) {
    if (!is_free(giver) || is_dead_end[giver.position])
      return false;
    std::vector<bool> is_reached = is_dead_end;
    std::vector<shard_row*> reached_by(shards_on_.size());
    is_reached[giver.position] = true;
    for (std::deque queue{&giver}; !queue.empty(); queue.pop_front()) {
      for (shard_row* shard : shards_on_[queue.front()->position]) {
        if (!shard->is_settled() || shard->primary()->node != queue.front() ||
            !shard->index->policy.may_balance.primaries)
          continue;
        for (const seat& at : shard->seats) {
          const node_row& node = *at.node;
          if (is_reached[node.position] || !is_free(node) || !is_welcome(*shard->index, node))
            continue;
          is_reached[node.position] = true;
          reached_by[node.position] = shard;
          if (node.primaries + 2 <= giver.primaries) {
            hand_over_along(reached_by, &node);
            return true;
          }
          queue.push_back(&node);
        }
      }
    }
    is_dead_end = std::move(is_reached);
    return false;
  }

  void hand_over_along(const std::vector<shard_row*>& reached_by, const node_row* last) {
    while (shard_row* shard = reached_by[last->position]) {
      cluster_.edit(*shard, [&](shard_placement& next) { next.successor = last->who->id; });
      last = shard->primary()->node;
    }
  }

  chart& cluster_;
  /// Those that can take copies.
  std::vector<node_row*> nodes_;
  /// For each node, its shards that were settled at the start, in the chart's order.
  std::vector<std::vector<shard_row*>> shards_on_;
};

}  // namespace

void balance(chart& cluster) {
  const auto is_doubtful = [](const node_row& node) { return node.is_up() && !node.is_healthy(); };
  if (cluster.nodes().size() < 2 || std::ranges::any_of(cluster.nodes(), is_doubtful))
    return;
  balancer scales{cluster};
  for (index_row& index : cluster.indices()) {
    if (index.shards.size() > 1)
      scales.even_out_copies(&index);
  }
  scales.even_out_copies(nullptr);
  scales.even_out_primaries();
}

}  // namespace troupe::allocation
