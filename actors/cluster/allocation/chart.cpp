#include "actors/cluster/allocation/chart.hpp"

#include <algorithm>

namespace troupe::allocation {
namespace {

/// A single node places its shards anew at each start, so no setting may keep them off it.
const settings& effective(const settings& values, bool is_clustered) {
  static const settings none;
  return is_clustered ? values : none;
}

}  // namespace

const seat* shard_row::seat_on(const node_row& node) const noexcept {
  const auto found = std::ranges::find(seats, &node, &seat::node);
  return found == seats.end() ? nullptr : &*found;
}

const seat* shard_row::primary() const noexcept {
  const shard_copy* copy = placement->copy_on(placement->primary);
  return copy == nullptr ? nullptr : &seats[copy - placement->copies.data()];
}

bool shard_row::has_active_primary() const noexcept {
  const seat* found = primary();
  return found != nullptr && found->is_active;
}

bool shard_row::is_new() const noexcept {
  return std::ranges::find(placement->copies, copy_state::in_sync, &shard_copy::state) ==
         placement->copies.end();
}

bool shard_row::is_settled() const noexcept {
  return !placement->primary.empty() && placement->successor.empty() &&
         std::ranges::all_of(seats,
                             [](const seat& at) { return at.is_active && !at.copy->is_leaving; });
}

std::int64_t shard_row::shortfall() const noexcept {
  return std::int64_t{index->state->replicas} + 1 -
         std::ranges::count(placement->copies, false, &shard_copy::is_leaving);
}

chart::chart(const cluster_state& state, std::span<const standing> standings)
    : is_clustered_(state.origin().is_clustered),
      policy_(effective(state.globals().settings, is_clustered_)) {
  add_nodes(state, standings);
  // The rows point to one another, so they must not move.
  std::size_t shards = 0;
  for (const index_ptr& index : state.indices())
    shards += index->routing.shards;
  indices_.reserve(state.indices().size());
  shards_.reserve(shards);
  for (const index_ptr& index : state.indices())
    add_index(state, *index);
}

void chart::add_nodes(const cluster_state& state, std::span<const standing> standings) {
  static const member former;
  absl::flat_hash_map<std::string_view, std::size_t> zones;
  for (const member_ptr& node : state.members()) {
    const std::size_t position = nodes_.size();
    positions_.emplace(node->id, position);
    const std::size_t zone =
        node->zone.empty() ? position : zones.emplace(node->zone, position).first->second;
    nodes_.push_back(
        {node.get(), position, standings[position], zone, policy_.filter.objection_to(*node)});
  }
  nodes_.push_back({&former, nodes_.size(), standing::down, nodes_.size()});
}

void chart::add_index(const cluster_state& state, const index_state& index) {
  if (index.closed) {
    for (std::uint32_t number = 0; number < index.routing.shards; ++number) {
      for (const shard_copy& copy : state.placement(index.uuid, number).copies)
        ++node_named(copy.node).copies;
    }
    return;
  }
  index_row& row = indices_.emplace_back(
      index_row{&index, index_policy{effective(index.settings, is_clustered_), policy_}});
  for (std::uint32_t number = 0; number < index.routing.shards; ++number) {
    shards_.push_back({&row, number, &state.placement(index.uuid, number)});
    find_seats(shards_.back());
    count(shards_.back(), 1);
  }
  row.shards = std::span{shards_}.last(index.routing.shards);
}

node_row& chart::node_named(std::string_view id) {
  const auto found = positions_.find(id);
  return found == positions_.end() ? nodes_.back() : nodes_[found->second];
}

void chart::find_seats(shard_row& shard) {
  shard.seats.clear();
  for (const shard_copy& copy : shard.placement->copies) {
    node_row& node = node_named(copy.node);
    // As `cluster_state::is_active`, but by standings that may not have been committed yet.
    const bool is_active = copy.state == copy_state::in_sync && copy.failure.empty() &&
                           copy.started == tenure{node.who->run, shard.index->state->times_opened};
    shard.seats.push_back({&copy, &node, is_active && node.is_up()});
  }
}

void chart::count(const shard_row& shard, int sign) {
  const seat* primary = shard.primary();
  for (const seat& at : shard.seats) {
    (at.copy->is_leaving ? leaving_ : at.node->copies) += sign;
    if (!at.copy->is_leaving && !shard.index->copies_by_node.empty())
      shard.index->copies_by_node[at.node->position] += sign;
    if (at.copy->state == copy_state::recovering && primary != nullptr && primary->is_active) {
      at.node->incoming += sign;
      primary->node->outgoing += sign;
    }
  }
  if (primary == nullptr)
    return;
  if (shard.placement->successor.empty()) {
    primary->node->primaries += sign;
    return;
  }
  node_row& successor = node_named(shard.placement->successor);
  successor.primaries += sign;
  successor.handovers += sign;
  primary->node->handovers += sign;
}

int chart::copies_of(index_row& index, const node_row& node) const {
  if (index.copies_by_node.empty()) {
    index.copies_by_node.resize(nodes_.size());
    for (const shard_row& shard : index.shards) {
      for (const seat& at : shard.seats)
        index.copies_by_node[at.node->position] += at.copy->is_leaving ? 0 : 1;
    }
  }
  return index.copies_by_node[node.position];
}

void chart::edit(shard_row& shard, absl::FunctionRef<void(shard_placement&)> change) {
  auto next = std::make_unique<shard_placement>(*shard.placement);
  change(*next);
  count(shard, -1);
  if (!shard.edited)
    edited_.push_back(&shard);
  shard.edited = std::move(next);
  shard.placement = shard.edited.get();
  find_seats(shard);
  count(shard, 1);
}

std::vector<shard_move> chart::moves() const {
  std::vector<shard_move> moves;
  moves.reserve(edited_.size());
  for (const shard_row* shard : edited_)
    moves.push_back({shard->index->state->uuid, shard->number, *shard->placement});
  return moves;
}

}  // namespace troupe::allocation
