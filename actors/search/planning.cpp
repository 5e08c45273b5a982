#include "actors/search/planning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "actors/cluster/blocks.hpp"

namespace troupe {
namespace {

std::string any_of(const std::vector<std::string_view>& filters) {
  if (filters.size() > 1)
    return fmt::format(R"({{"bool":{{"should":[{}]}}}})", fmt::join(filters, ","));
  return std::string{filters.empty() ? "" : filters.front()};
}

search_scope scope_of(const std::vector<resolved_index>& indices, const search_call& call,
                      search_scope::node local) {
  const auto preferred = preferred_shards(call.preference);
  search_scope scope;
  scope.nodes.push_back(std::move(local));
  for (const resolved_index& found : indices) {
    for (const std::uint32_t number : found.shards(call.routing))
      if (!preferred || std::ranges::find(*preferred, number) != preferred->end())
        scope.shards.push_back({static_cast<std::uint32_t>(scope.indices.size()), number, {0}});
    scope.indices.push_back({found.index->name, found.index->uuid, any_of(found.filters)});
  }
  // Elasticsearch breaks ties by the shard's number, and then by the index's name.
  if (indices.size() > 1)
    std::ranges::stable_sort(scope.shards, {}, &search_scope::shard::number);
  return scope;
}

void apply_defaults(search_options& options, const std::vector<resolved_index>& indices,
                    const settings& cluster) {
  for (const resolved_index& found : indices) {
    const settings& index = found.index->settings;
    if (!options.type && index.text("index.search.default_type") == "dfs_query_then_fetch")
      options.type = search_type::dfs_query_then_fetch;
    // An index that takes no writes is likely to be old, and so to be skipped.
    if (!options.pre_filter_shard_size && found.index->blocks != 0)
      options.pre_filter_shard_size = 1;
  }
  constexpr std::string_view allow_partial = "search.default_allow_partial_results";
  if (!options.allow_partial_results && cluster.contains(allow_partial))
    options.allow_partial_results = cluster.boolean(allow_partial, false);
}

void check_shard_count(std::size_t count, const settings& cluster) {
  constexpr std::string_view key = "action.search.shard_count.limit";
  const std::int64_t limit = cluster.integer(key, std::numeric_limits<std::int64_t>::max());
  if (std::cmp_greater(count, limit))
    throw error{errors::illegal_argument,
                "Trying to query {} shards, which is over the limit of {}. Update [{}] to a "
                "greater value if you really want to query that many shards at the same time.",
                count, limit, key};
}

}  // namespace

search_plan plan_search(search_call call, const cluster_state& state,
                        const reader_actor& local_reader,
                        std::chrono::steady_clock::time_point now) {
  check_blocks(state, index_access::read);
  const auto indices = resolve_indices(state, call.indices, call.index_options);
  for (const resolved_index& found : indices)
    check_blocks(state, *found.index, index_access::read);

  const settings& cluster = state.globals().settings;
  search_scope scope = scope_of(indices, call, {state.globals().node_id, local_reader, true});
  check_shard_count(scope.shards.size(), cluster);
  search_plan plan{std::move(call.search), std::make_shared<const search_scope>(std::move(scope)),
                   call.options};
  apply_defaults(plan.options, indices, cluster);
  const auto timeout =
      plan.search.request().timeout.value_or(cluster.duration("search.default_search_timeout", {}));
  if (timeout.count() > 0)
    plan.deadline = now + timeout;
  return plan;
}

}  // namespace troupe
