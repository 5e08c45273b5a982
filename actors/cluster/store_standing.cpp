#include "actors/cluster/store_standing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actors/cluster/metadata_records.hpp"

namespace troupe {
namespace {

cluster_globals globals_of(const store_contents& contents) {
  return decode_globals(entry_of(contents, keys::cluster).value);
}

/// Whether `offered` can be what became of `own`. A store that was restored from a backup and then
/// written to may have the higher revision, but it disagrees about the past.
bool continues(const store_contents& own, const store_contents& offered) {
  const std::uint64_t seen = entry_of(own, keys::revision).revision;
  return entry_of(offered, keys::revision).revision >= seen &&
         std::ranges::all_of(offered, [&](const auto& each) {
           const store_entry& entry = each.second;
           const store_entry& known = entry_of(own, entry.key);
           return entry.revision > seen || entry.key.starts_with(keys::live_prefix) ||
                  (entry.revision == known.revision && entry.value == known.value);
         });
}

bool was_rebuilt_from_as_new(const store_contents& own, const store_contents& offered) {
  const std::string& founding = entry_of(offered, keys::founding).value;
  return !founding.empty() && decode_founding(founding) >= revision_of(own);
}

}  // namespace

store_verdict judge_store(const store_contents& own, const store_contents& offered,
                          std::string_view cluster_name) {
  if (!offered.contains(keys::cluster))
    return {store_standing::empty,
            fmt::format("etcd holds no metadata for cluster [{}]; bring its data back, or send "
                        "[POST /_cluster/rebuild_metadata] to any node",
                        cluster_name)};
  if (!own.contains(keys::cluster))
    return {store_standing::following, {}};
  const cluster_globals mine = globals_of(own);
  const cluster_globals theirs = globals_of(offered);
  if (mine.cluster_uuid != theirs.cluster_uuid)
    return {
        store_standing::foreign,
        fmt::format("the data folder belongs to the cluster with uuid [{}], but cluster [{}] in "
                    "etcd has uuid [{}]; check --etcd and --cluster, or use an empty data folder",
                    mine.cluster_uuid, cluster_name, theirs.cluster_uuid)};
  // Without a revision, the copy is that of the single node that founded the cluster.
  if (!own.contains(keys::revision) || (theirs.epoch == mine.epoch && continues(own, offered)) ||
      (theirs.epoch > mine.epoch && was_rebuilt_from_as_new(own, offered)))
    return {store_standing::following, {}};
  return {
      store_standing::older,
      fmt::format("the metadata of cluster [{0}] in etcd is older than this node's copy; delete "
                  "the keys under [troupe/{0}/], then send [POST /_cluster/rebuild_metadata] to "
                  "any node",
                  cluster_name)};
}

std::uint64_t revision_of(const store_contents& contents) {
  return globals_of(contents).epoch << epoch_shift | entry_of(contents, keys::revision).revision;
}

}  // namespace troupe
