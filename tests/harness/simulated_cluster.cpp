#include "tests/harness/simulated_cluster.hpp"

#include <algorithm>

#include "actors/runtime/links.hpp"

namespace troupe {

simulated_cluster::simulated_cluster(cluster_options options)
    : simulated_cluster(std::make_shared<world>(options.seed), options) {}

simulated_cluster::simulated_cluster(simulated_cluster& neighbour, cluster_options options)
    : simulated_cluster(neighbour.world_, std::move(options)) {}

simulated_cluster::simulated_cluster(std::shared_ptr<world> shared, cluster_options options)
    : world_(std::move(shared)),
      options_(std::move(options)),
      etcd_(world_->stores.emplace_back(world_->time)) {
  while (size() < options_.nodes)
    add_node();
  if (!await_members())
    throw error(errors::internal, "the nodes of [{}] did not form a cluster", options_.name);
}

simulated_node& simulated_cluster::add_node(node_options options) {
  simulated_node& added =
      nodes_.emplace_back(node_surroundings{time(), network(), &etcd_, options_.name},
                          options_.node_prefix + std::to_string(size()), std::move(options));
  added.start();
  return added;
}

state_ptr simulated_cluster::newest_state() const {
  state_ptr newest;
  for (const simulated_node& node : nodes_)
    if (node.is_running() &&
        (!newest || node.state()->origin().revision > newest->origin().revision))
      newest = node.state();
  if (!newest)
    throw error(errors::internal, "no node is running");
  return newest;
}

simulated_node& simulated_cluster::any() {
  const auto found = std::ranges::find_if(nodes_, &simulated_node::is_responsive);
  if (found == nodes_.end())
    throw error(errors::internal, "no node serves");
  return *found;
}

simulated_node& simulated_cluster::with_id(std::string_view id) {
  const member_ptr known = newest_state()->find_member(id);
  for (simulated_node& node : nodes_)
    if (known && node.name() == known->name)
      return node;
  throw error(errors::internal, "no node has the id [{}]", id);
}

simulated_node& simulated_cluster::allocator() {
  return with_id(newest_state()->allocation().holder.id);
}

simulated_node& simulated_cluster::primary_of(std::string_view index, std::uint32_t shard) {
  return with_id(placement_of(index, shard).primary);
}

std::vector<simulated_node*> simulated_cluster::replicas_of(std::string_view index,
                                                            std::uint32_t shard) {
  const shard_placement placed = placement_of(index, shard);
  std::vector<simulated_node*> holders;
  for (const shard_copy& copy : placed.copies)
    if (copy.node != placed.primary && copy.state == copy_state::in_sync)
      holders.push_back(&with_id(copy.node));
  return holders;
}

shard_placement simulated_cluster::placement_of(std::string_view index, std::uint32_t shard) const {
  const state_ptr state = newest_state();
  const index_ptr found = state->find(index);
  if (!found)
    throw error(errors::internal, "there is no index [{}]", index);
  return state->placement(found->uuid, shard);
}

void simulated_cluster::isolate(const simulated_node& node) {
  for (const simulated_node& other : nodes_) {
    if (&other != &node) {
      network().cut(node.name(), other.name());
      network().cut(other.name(), node.name());
    }
  }
}

void simulated_cluster::heal() {
  network().heal();
  etcd_.heal();
  for (simulated_node& node : nodes_) {
    node.resume();
    node.start();
  }
}

bool simulated_cluster::await_members(virtual_time patience) {
  return time().poll_until([this] { return has_all_members(); }, patience);
}

bool simulated_cluster::await_health(std::string_view status, virtual_time patience) {
  return time().poll_until([&] { return has_health(status); }, patience);
}

bool simulated_cluster::has_all_members() const {
  std::vector<node_run> running;
  for (const simulated_node& node : nodes_) {
    if (node.is_running() && !node.is_serving())
      return false;
    if (node.is_running())
      running.push_back(node.state()->origin().self);
  }
  return std::ranges::all_of(nodes_, [&](const simulated_node& node) {
    if (!node.is_running())
      return true;
    const state_ptr state = node.state();
    return std::ranges::all_of(running, [&](const node_run& other) {
      const member_ptr known = state->find_member(other.id);
      return known && known->run == other.run && known->is_live && state->is_up(other.id) &&
             node.parts().peers.is_linked(other.id);
    });
  });
}

bool simulated_cluster::has_health(std::string_view status) {
  if (std::ranges::none_of(nodes_, &simulated_node::is_responsive))
    return false;
  const std::uint64_t revision = newest_state()->origin().revision;
  // By number, since events may add nodes meanwhile.
  for (std::size_t number = 0; number < size(); ++number) {  // NOLINT(modernize-loop-convert)
    simulated_node& node = nodes_[number];
    if (!node.is_responsive())
      continue;
    if (node.state()->origin().revision != revision)
      return false;
    const rest_answer health = node.call("GET", "/_cluster/health");
    if (health.at("/status") != boost::json::string_view{status} ||
        health.at("/initializing_shards") != 0 || health.at("/relocating_shards") != 0)
      return false;
  }
  return newest_state()->origin().revision == revision;
}

}  // namespace troupe
