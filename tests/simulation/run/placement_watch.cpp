#include "tests/simulation/run/placement_watch.hpp"

#include <algorithm>
#include <map>

#include "actors/cluster/metadata_keys.hpp"
#include "actors/cluster/metadata_records.hpp"

namespace troupe {
namespace {

bool has_copy_in_sync(const shard_placement& placement) {
  return std::ranges::count(placement.copies, copy_state::in_sync, &shard_copy::state) > 0;
}

/// Null if nothing is wrong.
const char* fault_of(const shard_placement& before, const shard_placement& after) {
  if (after.primary_term < before.primary_term)
    return "lowers the term";
  if (after.last_assignment < before.last_assignment)
    return "forgets an assignment";
  if (after.primary_term == before.primary_term && !after.primary.empty() &&
      (after.primary != before.primary || after.granted != before.granted))
    return "has a second primary in one term";
  if (!has_copy_in_sync(before))
    return nullptr;
  if (!has_copy_in_sync(after))
    return "has no copy in sync";
  const shard_copy* const promoted = before.copy_on(after.primary);
  if (!after.primary.empty() && (promoted == nullptr || promoted->state != copy_state::in_sync))
    return "promotes a copy that was not in sync";
  return nullptr;
}

}  // namespace

void watch_placements(simulated_cluster& cluster) {
  cluster.etcd().observe([&time = cluster.time(), known = std::map<std::string, shard_placement>{}](
                             const store_entry& entry) mutable {
    if (!entry.key.starts_with(keys::shard_prefix) || entry.value.empty())
      return;
    const shard_placement after = decode_placement(entry.value);
    if (const char* const fault = fault_of(std::exchange(known[entry.key], after), after))
      time.complain(fmt::format("broken placement: [{}] at revision {} {}", entry.key,
                                entry.revision, fault));
  });
}

}  // namespace troupe
