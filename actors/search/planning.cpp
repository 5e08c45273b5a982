#include "actors/search/planning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <map>

#include "actors/cluster/blocks.hpp"
#include "actors/search/scope_builder.hpp"
#include "engine/phases/search_request.hpp"

namespace troupe {
namespace {

std::string any_of(const std::vector<std::string_view>& filters) {
  if (filters.size() > 1)
    return fmt::format(R"({{"bool":{{"should":[{}]}}}})", fmt::join(filters, ","));
  return std::string{filters.empty() ? "" : filters.front()};
}

bool wants_global_statistics(const resolved_index& found) {
  return found.index->settings.text("index.search.default_type") == "dfs_query_then_fetch";
}

}  // namespace

search_scope locate_shards(const cluster_state& state, const shard_query& asked) {
  check_blocks(state, index_access::read);
  scope_builder builder{state, asked.preference};
  const auto indices = resolve_indices(state, asked.indices, asked.index_options);
  for (const resolved_index& found : indices) {
    check_blocks(state, *found.index, index_access::read);
    builder.add_index(*found.index, any_of(found.filters));
    for (const std::uint32_t number : found.shards(asked.routing))
      if (asked.preference.includes_shard(number))
        builder.add_shard(number);
  }
  search_scope scope = std::move(builder).finish();
  scope.wants_global_statistics = std::ranges::any_of(indices, wants_global_statistics);
  scope.has_blocked_index = std::ranges::any_of(
      indices, [](const resolved_index& found) { return found.index->blocks != 0; });
  return scope;
}

void append_cluster(search_scope& whole, cluster_tally cluster, search_scope part) {
  for (search_scope::shard& shard : part.shards) {
    shard.index += static_cast<std::uint32_t>(whole.indices.size());
    for (std::uint32_t& node : shard.copies)
      node += static_cast<std::uint32_t>(whole.nodes.size());
  }
  for (search_scope::index& index : part.indices)
    index.cluster = static_cast<std::uint32_t>(whole.clusters.size());
  std::ranges::move(part.nodes, std::back_inserter(whole.nodes));
  std::ranges::move(part.indices, std::back_inserter(whole.indices));
  std::ranges::move(part.shards, std::back_inserter(whole.shards));
  whole.clusters.push_back(std::move(cluster));
  whole.wants_global_statistics = whole.wants_global_statistics || part.wants_global_statistics;
  whole.has_blocked_index = whole.has_blocked_index || part.has_blocked_index;
}

void settle_slots(search_scope& scope, const settings& cluster) {
  constexpr std::string_view key = "action.search.shard_count.limit";
  const std::int64_t limit = cluster.integer(key, std::numeric_limits<std::int64_t>::max());
  if (std::cmp_greater(scope.shards.size(), limit))
    throw error{errors::illegal_argument,
                "Trying to query {} shards, which is over the limit of {}. Update [{}] to a "
                "greater value if you really want to query that many shards at the same time.",
                scope.shards.size(), limit, key};
  // Elasticsearch breaks ties by the shard's number, and then by the index's name.
  if (scope.indices.size() > 1)
    std::ranges::stable_sort(scope.shards, {}, &search_scope::shard::number);
}

void boost_indices(search_scope& scope, const search_request& request, const cluster_state& state,
                   const resolve_options& options) {
  if (request.index_boosts.empty())
    return;
  std::map<std::string_view, float> boosts;
  for (const index_boost& entry : request.index_boosts)
    for (const resolved_index& found : resolve_indices(state, entry.indices, options))
      boosts.emplace(found.index->name, entry.boost);
  for (search_scope::index& index : scope.indices)
    if (const auto found = boosts.find(index.name); found != boosts.end())
      index.boost = found->second;
}

search_plan begin_plan(parsed_search search, search_options options, const settings& cluster,
                       std::chrono::steady_clock::time_point now) {
  constexpr std::string_view allow_partial = "search.default_allow_partial_results";
  if (!options.allow_partial_results && cluster.contains(allow_partial))
    options.allow_partial_results = cluster.boolean(allow_partial, false);
  search_plan plan{.search = std::move(search), .scope = nullptr, .options = options, .began = now};
  const auto timeout =
      plan.search.request().timeout.value_or(cluster.duration("search.default_search_timeout", {}));
  if (timeout.count() > 0)
    plan.deadline = now + timeout;
  return plan;
}

}  // namespace troupe
