#include "actors/search/scope_builder.hpp"

#include <algorithm>

#include "actors/cluster/node_selectors.hpp"
#include "actors/runtime/links.hpp"
#include "engine/index/store/shard_store.hpp"

namespace troupe {
namespace {

using enum read_preference::kind;

const std::string& id_of(const member_ptr& node) noexcept {
  return node->id;
}

}  // namespace

scope_builder::scope_builder(const cluster_state& state, const read_preference& preference)
    : state_(state), preference_(preference), places_(state.members().size()) {
  if (preference.what == prefer_nodes || preference.what == only_nodes)
    named_ = select_nodes(state, preference.argument);
  if (preference.what == only_nodes && named_.empty())
    throw error{errors::illegal_argument, "no data nodes with criteria [{}] found",
                preference.argument};
}

void scope_builder::add_index(const index_state& index, std::string alias_filter) {
  index_ = &index;
  scope_.indices.push_back({index.name, index.uuid, std::move(alias_filter)});
}

void scope_builder::add_shard(std::uint32_t number) {
  const shard_placement& placed = state_.placement(index_->uuid, number);
  search_scope::shard added{static_cast<std::uint32_t>(scope_.indices.size() - 1), number};
  for (const shard_copy& copy : placed.copies) {
    if (!is_allowed(placed, copy) || !state_.is_active(*index_, copy))
      continue;
    const std::size_t place = is_favoured(placed, copy) ? added.preferred++ : added.copies.size();
    added.copies.insert(added.copies.begin() + place, place_of(copy.node));
  }
  if (added.copies.empty())
    added.absence = std::make_shared<const search_scope::no_copy>(explain_absence(placed, number));
  scope_.shards.push_back(std::move(added));
}

bool scope_builder::is_favoured(const shard_placement& placed, const shard_copy& copy) const {
  switch (preference_.what) {
    case local:
    case only_local:
      return copy.node == state_.own_id();
    case prefer_nodes:
    case only_nodes:
      return std::ranges::binary_search(named_, copy.node, {}, id_of);
    case primary:
    case primary_first:
      return copy.node == placed.primary;
    case replica:
    case replica_first:
      return copy.node != placed.primary;
    default:
      return false;
  }
}

bool scope_builder::is_allowed(const shard_placement& placed, const shard_copy& copy) const {
  return !preference_.is_strict() || is_favoured(placed, copy);
}

std::uint32_t scope_builder::place_of(const std::string& node_id) {
  const std::vector<member_ptr>& members = state_.members();
  const auto found = std::ranges::lower_bound(members, node_id, {}, id_of);
  std::uint32_t& place = places_[static_cast<std::size_t>(found - members.begin())];
  if (place == 0) {
    scope_.nodes.push_back({.id = node_id, .is_local = node_id == state_.own_id()});
    place = static_cast<std::uint32_t>(scope_.nodes.size());
  }
  return place - 1;
}

search_scope::no_copy scope_builder::explain_absence(const shard_placement& placed,
                                                     std::uint32_t number) const {
  const auto about = [&](error_kind kind, std::string_view why) {
    return error{kind, "shard [{}][{}] {}", index_->name, number, why};
  };
  const auto allows = [&](const shard_copy& copy) { return is_allowed(placed, copy); };
  if (!placed.copies.empty() && std::ranges::none_of(placed.copies, allows)) {
    const bool names_nodes = preference_.what == only_local || preference_.what == only_nodes;
    return {about(names_nodes ? errors::illegal_argument : errors::shard_unavailable,
                  "has no copy that [preference] allows")};
  }
  bool is_opening = placed.primary_term == 0;
  for (const shard_copy& copy : placed.copies) {
    if (!allows(copy) || (copy.state != copy_state::in_sync && copy.node != placed.primary))
      continue;
    if (!copy.failure.empty())
      return {about(errors::shard_unavailable, "has failed: " + copy.failure)};
    is_opening = is_opening || state_.is_up(copy.node);
  }
  return {about(errors::shard_unavailable, "has no active copy"), is_opening && !index_->closed};
}

void note_links(search_scope& scope, const links& peers) {
  for (search_scope::node& node : scope.nodes)
    node.is_linked = node.is_local || peers.is_linked(node.id);
}

}  // namespace troupe
