#include "actors/cluster/state_decoder.hpp"

#include "actors/cluster/metadata_draft.hpp"
#include "actors/cluster/metadata_records.hpp"

namespace troupe {
namespace {

/// Calls `visit(rest of the key, value)` for each key that begins with `prefix`.
void for_each_under(const store_contents& changes, std::string_view prefix, const auto& visit) {
  for (auto at = changes.lower_bound(prefix); at != changes.end() && at->first.starts_with(prefix);
       ++at)
    visit(std::string_view{at->first}.substr(prefix.size()), at->second.value);
}

void take_globals(cluster_state& state, const store_contents& changes) {
  const std::string& record = entry_of(changes, keys::cluster).value;
  const auto transient = changes.find(keys::transient);
  if (record.empty() && transient == changes.end())
    return;
  cluster_globals globals = record.empty() ? state.globals() : decode_globals(record);
  if (transient == changes.end())
    globals.transient = state.globals().transient;
  else if (const std::string& values = transient->second.value; values.empty())
    globals.transient = {};
  else
    globals.transient = decode_transient(values);
  globals.combine_settings();
  state.set_globals(std::move(globals));
}

void take_revision(cluster_state& state, const store_contents& changes) {
  state_origin origin = state.origin();
  const auto changed = changes.find(keys::revision);
  const std::uint64_t within_epoch = changed != changes.end()
                                         ? changed->second.revision
                                         : origin.revision % (std::uint64_t{1} << epoch_shift);
  origin.revision = state.globals().epoch << epoch_shift | within_epoch;
  state.set_origin(std::move(origin));
}

void take_members(cluster_state& state, const store_contents& changes) {
  for_each_under(changes, keys::node_prefix, [&](std::string_view id, const std::string& record) {
    if (record.empty())
      return state.remove_member(id);
    const member_ptr before = state.find_member(id);
    if (member node = decode_member(record); !before || before->run != node.run)
      state.put(std::make_shared<const member>(std::move(node)));
  });
  for_each_under(changes, keys::live_prefix, [&](std::string_view id, const std::string& record) {
    const member_ptr before = state.find_member(id);
    if (!before)
      return;
    const liveness sign = record.empty() ? liveness{} : decode_liveness(record);
    member node = *before;
    node.is_live = sign.run == node.run;
    node.lost = node.is_live ? sign.lost : std::vector<node_run>{};
    state.put(std::make_shared<const member>(std::move(node)));
  });
  if (const auto changed = changes.find(keys::allocator); changed != changes.end()) {
    const std::string& record = changed->second.value;
    state.set_allocation(record.empty() ? allocator_record{} : decode_allocation(record));
  }
}

/// Every node works out `auto_expand_replicas` from the same members, so it takes no commit.
void put_expanded(cluster_state& state, const index_ptr& index, std::uint32_t data_nodes) {
  if (index->settings.contains("index.auto_expand_replicas")) {
    settings values = index->settings;
    expand_replicas(values, data_nodes);
    if (values != index->settings) {
      index_state expanded = *index;
      expanded.adopt_settings(std::move(values));
      return state.put(std::make_shared<const index_state>(std::move(expanded)));
    }
  }
  state.put(index);
}

void take_indices(cluster_state& state, const store_contents& changes, std::uint32_t data_nodes) {
  // Removals come first, since a new index may have the name of one.
  for_each_under(changes, keys::index_prefix, [&](std::string_view uuid, const std::string& value) {
    if (value.empty() && state.find_by_uuid(uuid))
      state.remove(uuid);
  });
  for_each_under(changes, keys::index_prefix, [&](std::string_view uuid, const std::string& value) {
    const index_ptr before = state.find_by_uuid(uuid);
    if (!value.empty() && !(before && encode_index(*before) == value))
      put_expanded(state, std::make_shared<const index_state>(decode_index(value, before.get())),
                   data_nodes);
  });
}

void take_placements(cluster_state& state, const store_contents& changes) {
  std::map<std::string_view, index_placement> changed;
  for (const auto& [key, entry] : changes) {
    if (!key.starts_with(keys::shard_prefix))
      continue;
    const auto [uuid, number] = keys::parse_shard(key);
    const index_ptr index = state.find_by_uuid(uuid);
    if (!index || number >= index->routing.shards)
      continue;
    shard_placement next = entry.value.empty() ? shard_placement{} : decode_placement(entry.value);
    if (next == state.placement(uuid, number))
      continue;
    const auto [place, is_new] = changed.try_emplace(uuid);
    index_placement& placements = place->second;
    if (is_new) {
      const auto before = state.placements(uuid);
      placements = before ? *before : index_placement{index->uuid, {}};
      placements.shards.resize(index->routing.shards);
    }
    placements.shards[number] = std::make_shared<const shard_placement>(std::move(next));
  }
  for (auto& [uuid, placements] : changed)
    state.put(std::make_shared<const index_placement>(std::move(placements)));
}

}  // namespace

cluster_state state_after(cluster_state state, const store_contents& changes) {
  const std::uint32_t data_nodes_before = count_data_nodes(state);
  take_globals(state, changes);
  take_revision(state, changes);
  take_members(state, changes);
  const std::uint32_t data_nodes = count_data_nodes(state);
  take_indices(state, changes, data_nodes);
  if (data_nodes != data_nodes_before) {
    for (const index_ptr& index : std::vector<index_ptr>{state.indices()})
      put_expanded(state, index, data_nodes);
  }
  take_placements(state, changes);
  return state;
}

}  // namespace troupe
