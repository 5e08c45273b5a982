#pragma once

#include <chrono>
#include <string_view>

#include "actors/cluster/cluster_state.hpp"
#include "actors/cluster/read_preference.hpp"
#include "actors/cluster/resolve.hpp"
#include "actors/protocol/search.hpp"

namespace troupe {

/// What decides which of one cluster's shards a search covers.
struct shard_query {
  std::string_view indices;
  const resolve_options& index_options;
  std::string_view routing;
  const read_preference& preference;
};

/// The shards of this cluster that are named, and their copies. Throws if an index is missing,
/// closed or blocked.
[[nodiscard]] search_scope locate_shards(const cluster_state& state, const shard_query& asked);

/// Adds one cluster's shards to those of others.
void append_cluster(search_scope& whole, cluster_tally cluster, search_scope part);

/// Gives the shards their final slots. Throws a 400 if `cluster` settings allow fewer.
void settle_slots(search_scope& scope, const settings& cluster);

/// Gives the indices their `indices_boost`. Throws if that names one that is missing.
void boost_indices(search_scope& scope, const search_request& request, const cluster_state& state,
                   const resolve_options& options);

/// Settles the options that a call left to the cluster's settings. The plan has no scope yet.
[[nodiscard]] search_plan begin_plan(parsed_search search, search_options options,
                                     const settings& cluster,
                                     std::chrono::steady_clock::time_point now);

}  // namespace troupe
