#include "actors/cluster/cluster_state.hpp"

#include <algorithm>

#include "actors/cluster/blocks.hpp"

namespace troupe {
namespace {

/// Where the element whose `field` is `key` is, or belongs, in a vector ordered by that field.
template <class Pointers, class Field>
auto position_of(Pointers& ordered, Field field, std::string_view key) {
  return std::partition_point(ordered.begin(), ordered.end(),
                              [&](const auto& element) { return (*element).*field < key; });
}

template <class Pointers, class Field>
auto find_in(const Pointers& ordered, Field field, std::string_view key) {
  const auto found = position_of(ordered, field, key);
  return found != ordered.end() && (**found).*field == key ? *found : nullptr;
}

template <class Pointer, class Field>
void put_in(std::vector<Pointer>& ordered, Field field, Pointer element) {
  const auto place = position_of(ordered, field, (*element).*field);
  if (place != ordered.end() && (**place).*field == (*element).*field)
    *place = std::move(element);
  else
    ordered.insert(place, std::move(element));
}

}  // namespace

void cluster_globals::combine_settings() {
  settings = persistent;
  for (const auto& [key, value] : transient.entries())
    settings.set(key, value);
  blocks = blocks_set_by(settings);
}

index_ptr cluster_state::find(std::string_view name) const {
  return find_in(by_name_, &index_state::name, name);
}

index_ptr cluster_state::find_by_uuid(std::string_view uuid) const {
  return find_in(by_uuid_, &index_state::uuid, uuid);
}

const alias_group* cluster_state::find_alias(std::string_view name) const {
  return find_in(aliases_, &alias_group::name, name).get();
}

member_ptr cluster_state::find_member(std::string_view id) const {
  return find_in(members_, &member::id, id);
}

bool cluster_state::is_up(std::string_view node_id) const {
  const member_ptr node = find_member(node_id);
  return node && std::ranges::none_of(allocation_->down, [&](const node_run& down) {
           return down.run == node->run && down.id == node_id;
         });
}

std::shared_ptr<const index_placement> cluster_state::placements(std::string_view uuid) const {
  return find_in(placements_, &index_placement::uuid, uuid);
}

const shard_placement& cluster_state::placement(std::string_view uuid, std::uint32_t shard) const {
  static const shard_placement unplaced;
  const auto index = placements(uuid);
  return index && shard < index->shards.size() && index->shards[shard] ? *index->shards[shard]
                                                                       : unplaced;
}

tenure cluster_state::tenure_of(const index_state& index, std::string_view node_id) const {
  const member_ptr node = find_member(node_id);
  return {node ? node->run : 0, index.times_opened};
}

bool cluster_state::is_active(const index_state& index, const shard_copy& copy) const {
  return !index.closed && copy.serves_during(tenure_of(index, copy.node)) && is_up(copy.node);
}

void cluster_state::set_allocation(allocator_record record) {
  allocation_ = std::make_shared<const allocator_record>(std::move(record));
}

void cluster_state::put(member_ptr node) {
  put_in(members_, &member::id, std::move(node));
}

void cluster_state::remove_member(std::string_view id) {
  std::erase(members_, find_member(id));
}

void cluster_state::put(std::shared_ptr<const index_placement> placements) {
  put_in(placements_, &index_placement::uuid, std::move(placements));
}

void cluster_state::set_globals(cluster_globals globals) {
  globals_ = std::make_shared<const cluster_globals>(std::move(globals));
}

void cluster_state::put(const index_ptr& index) {
  const index_ptr before = find_by_uuid(index->uuid);
  const auto by_name = position_of(by_name_, &index_state::name, index->name);
  const auto by_uuid = position_of(by_uuid_, &index_state::uuid, index->uuid);
  if (before) {
    *by_name = *by_uuid = index;
    open_shard_copies_ -= before->open_shard_copies();
    for (const index_alias& alias : before->aliases) {
      if (index->find_alias(alias.name) == nullptr)
        leave_alias(alias.name, index->name);
    }
  } else {
    by_name_.insert(by_name, index);
    by_uuid_.insert(by_uuid, index);
  }
  open_shard_copies_ += index->open_shard_copies();
  for (const index_alias& alias : index->aliases) {
    if (!before || before->find_alias(alias.name) == nullptr)
      join_alias(alias.name, index->name);
  }
}

void cluster_state::remove(std::string_view uuid) {
  const index_ptr index = find_by_uuid(uuid);
  std::erase(placements_, placements(uuid));
  by_name_.erase(position_of(by_name_, &index_state::name, index->name));
  by_uuid_.erase(position_of(by_uuid_, &index_state::uuid, index->uuid));
  open_shard_copies_ -= index->open_shard_copies();
  for (const index_alias& alias : index->aliases)
    leave_alias(alias.name, index->name);
}

void cluster_state::join_alias(const std::string& alias, const std::string& index) {
  auto place = position_of(aliases_, &alias_group::name, alias);
  if (place == aliases_.end() || (*place)->name != alias)
    place = aliases_.insert(place, std::make_shared<alias_group>(alias_group{alias, {}}));
  alias_group group = **place;
  group.indices.insert(std::ranges::lower_bound(group.indices, index), index);
  *place = std::make_shared<const alias_group>(std::move(group));
}

void cluster_state::leave_alias(const std::string& alias, const std::string& index) {
  const auto place = position_of(aliases_, &alias_group::name, alias);
  alias_group group = **place;
  std::erase(group.indices, index);
  if (group.indices.empty())
    aliases_.erase(place);
  else
    *place = std::make_shared<const alias_group>(std::move(group));
}

}  // namespace troupe
