#include "actors/cluster/active_shards.hpp"

#include <algorithm>

namespace troupe {
namespace {

bool has_failed(const shard_copy& copy) {
  return copy.state == copy_state::failed || !copy.failure.empty();
}

shard_progress primary_progress(const cluster_state& state, const index_state& index,
                                const shard_placement& placement) {
  const shard_copy* const primary = placement.copy_on(placement.primary);
  if (primary == nullptr)
    return std::ranges::any_of(placement.copies, has_failed) ? shard_progress::stuck
                                                             : shard_progress::starting;
  if (state.is_active(index, *primary) && placement.granted == primary->started)
    return shard_progress::started;
  return has_failed(*primary) ? shard_progress::stuck : shard_progress::starting;
}

std::int64_t copies_wanted(const index_state& index,
                           schema::MetadataChange::ActiveShards::Reader wanted) {
  constexpr std::string_view key = "index.write.wait_for_active_shards";
  if (wanted.isCount())
    return wanted.getCount();
  return wanted.isAll() || index.settings.text(key) == "all" ? std::int64_t{index.replicas} + 1
                                                             : index.settings.integer(key, 1);
}

shard_progress progress_of(const cluster_state& state, const index_state& index,
                           const shard_placement& placement, std::int64_t wanted) {
  if (const auto primary = primary_progress(state, index, placement);
      primary != shard_progress::started)
    return primary;
  const std::int64_t active = std::ranges::count_if(
      placement.copies, [&](const shard_copy& copy) { return state.is_active(index, copy); });
  if (active >= wanted)
    return shard_progress::started;
  const bool has_room = state.origin().is_clustered && active <= index.replicas;
  return has_room ? shard_progress::starting : shard_progress::stuck;
}

}  // namespace

shard_progress progress_of(const cluster_state& state, const std::vector<std::string>& names,
                           schema::MetadataChange::ActiveShards::Reader wanted) {
  shard_progress least = shard_progress::started;
  for (const std::string& name : names) {
    const index_ptr index = state.find(name);
    if (!index || index->closed)
      continue;
    const std::int64_t copies = copies_wanted(*index, wanted);
    for (std::uint32_t number = 0; copies > 0 && number < index->routing.shards; ++number) {
      least =
          std::min(least, progress_of(state, *index, state.placement(index->uuid, number), copies));
      if (least == shard_progress::starting)
        return least;
    }
  }
  return least;
}

bool is_any_primary_opening(const cluster_state& state) {
  for (const index_ptr& index : state.indices()) {
    for (std::uint32_t number = 0; !index->closed && number < index->routing.shards; ++number) {
      const shard_placement& placement = state.placement(index->uuid, number);
      if (!placement.primary.empty() &&
          primary_progress(state, *index, placement) == shard_progress::starting)
        return true;
    }
  }
  return false;
}

}  // namespace troupe
