#include "actors/cluster/known_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "actors/cluster/names.hpp"
#include "actors/cluster/remote_clusters.hpp"
#include "engine/base/error.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/phases/aggregation_memory.hpp"

namespace troupe {
namespace {

using enum setting_type;
using enum setting_scope;

constexpr auto index_settings = std::to_array<known_setting>({
    {"index.number_of_shards", integer, "1", final, 1, 1024},
    {"index.number_of_routing_shards", integer, "", final, 1},
    {"index.routing_partition_size", integer, "1", final, 1, 2048},
    {"index.number_of_replicas", integer, "1"},
    {"index.auto_expand_replicas", any, "false"},
    {"index.hidden", boolean, "false"},
    {"index.uuid", any, "", final},
    {"index.provided_name", any, "", final},
    {"index.creation_date", integer, "", final, -1, std::numeric_limits<std::int64_t>::max()},
    {"index.version.created", any, "", final},

    {"index.blocks.read_only", boolean, "false"},
    {"index.blocks.read_only_allow_delete", boolean, "false"},
    {"index.blocks.read", boolean, "false"},
    {"index.blocks.write", boolean, "false"},
    {"index.blocks.metadata", boolean, "false"},

    {"index.refresh_interval", duration, "1s"},
    {"index.search.idle.after", duration, "30s"},
    {"index.gc_deletes", duration, "60s"},
    {"index.max_refresh_listeners", integer, "1000"},
    {"index.write.wait_for_active_shards", any, "1"},
    {"index.translog.durability", choice, "request async"},
    {"index.translog.sync_interval", duration, "5s"},
    {"index.translog.flush_threshold_size", bytes, "512mb"},
    {"index.merge.policy.segments_per_tier", real, "6.0", dynamic, 2},
    {"index.merge.policy.max_merged_segment", bytes, "5gb"},
    {"index.merge.policy.floor_segment", bytes, "256kb"},
    {"index.merge.policy.deletes_pct_allowed", real, "20.0", dynamic, 5, 50},
    {"index.merge.policy.expunge_deletes_allowed", real, "10.0", dynamic, 0, 100},

    {"index.routing.allocation.enable", choice, "all primaries new_primaries none"},
    {"index.routing.rebalance.enable", choice, "all primaries replicas none"},
    {"index.routing.allocation.*._id", any},
    {"index.routing.allocation.*._name", any},
    {"index.routing.allocation.*._ip", any},
    {"index.routing.allocation.*._host", any},
    {"index.routing.allocation.*.zone", any},
    {"index.unassigned.node_left.delayed_timeout", duration, "1m"},

    {"index.mapping.total_fields.limit", integer, "1000"},
    {"index.mapping.depth.limit", integer, "20", dynamic, 1},
    {"index.mapping.nested_fields.limit", integer, "50"},
    {"index.mapping.nested_objects.limit", integer, "10000"},
    {"index.mapping.field_name_length.limit", integer, "", dynamic, 1,
     std::numeric_limits<std::int64_t>::max()},
    {"index.mapping.coerce", boolean, "true", closed},
    {"index.mapping.ignore_malformed", boolean, "false", closed},
    {"index.mapping.ignore_above", integer, "2147483647", closed},
    {"index.analysis.*", any, "", closed},
    {"index.similarity.*", any, "", closed},
    {"index.analyze.max_token_count", integer, "10000", dynamic, 1},

    {"index.search.default_type", choice, "query_then_fetch dfs_query_then_fetch"},
    {"index.max_result_window", integer, "10000", dynamic, 1},
    {"index.max_inner_result_window", integer, "100", dynamic, 1},
    {"index.max_terms_count", integer, "65536", dynamic, 1},
    {"index.max_docvalue_fields_search", integer, "100"},

    {"index.max_rescore_window", integer, "10000", dynamic, 1},
    {"index.max_ngram_diff", integer, "1"},
    {"index.max_shingle_diff", integer, "3"},
    {"index.max_regex_length", integer, "1000", dynamic, 1},
    {"index.max_slices_per_scroll", integer, "1024", dynamic, 1},
    {"index.highlight.max_analyzed_offset", integer, "1000000", dynamic, 1},
    {"index.query.default_field", any},
    {"index.query_string.lenient", boolean, "false", closed},

    {"index.max_slices_per_pit", integer, "1024", dynamic, 1},
    {"index.sort.field", any, "", final},
    {"index.sort.order", any, "", final},
    {"index.sort.mode", any, "", final},
    {"index.sort.missing", any, "", final},
    // Only the value that asks for nothing.
    {"index.default_pipeline", choice, "_none"},
    {"index.final_pipeline", choice, "_none"},
    {"index.mode", choice, "standard", final},
    {"index.soft_deletes.enabled", choice, "true", final},
    {"index.knn", choice, "false", closed},
    {"index.query.parse.allow_unmapped_fields", choice, "true", closed},

    // These tune other engines and change no answer. Definitions copied from there carry them.
    {"index.codec", any, "", closed},
    {"index.compound_format", any},
    {"index.flush_after_merge", bytes},
    {"index.load_fixed_bitset_filters_eagerly", boolean, "", closed},
    {"index.merge.*", any},
    {"index.max_script_fields", integer, "32"},
    {"index.priority", integer},
    {"index.queries.cache.enabled", boolean, "", closed},
    {"index.requests.cache.enable", boolean},
    {"index.replication.type", any, "", final},
    {"index.routing.allocation.include._tier_preference", any},
    {"index.allocation.max_retries", integer},
    {"index.search.slowlog.*", any},
    {"index.indexing.slowlog.*", any},
    {"index.shard.check_on_startup", any, "", closed},
    {"index.soft_deletes.*", any},
    {"index.store.*", any, "", closed},
    {"index.translog.generation_threshold_size", bytes},
    {"index.translog.retention.*", any},
    {"index.creation_date_string", any, "", final},
    {"index.version.*", any, "", final},
    {"index.warmer.enabled", boolean},
});

constexpr auto cluster_settings = std::to_array<known_setting>({
    {"action.auto_create_index", any, "true"},
    {"action.destructive_requires_name", boolean, "true"},
    {"action.search.shard_count.limit", integer, "2147483647", dynamic, 1},
    {"cluster.blocks.read_only", boolean, "false"},
    {"cluster.blocks.read_only_allow_delete", boolean, "false"},
    {"cluster.indices.close.enable", boolean, "true"},
    {"cluster.max_shards_per_node", integer, "1000", dynamic, 1},
    {"cluster.metadata.*", any},
    {"cluster.remote.*.seeds", seeds},
    {"cluster.remote.*.skip_unavailable", boolean},
    {"search.allow_expensive_queries", boolean, "true"},
    {aggregation_memory_setting, memory, default_aggregation_memory},
    {"search.max_buckets", integer, "65536"},
    {"search.default_keep_alive", duration, "5m"},
    {"search.max_keep_alive", duration, "24h"},
    {"search.max_open_scroll_context", integer, "500"},
    {"search.max_open_pit_context", integer, "300"},
    {"search.default_allow_partial_results", boolean},
    {"search.default_search_timeout", duration, "-1"},

    {"cluster.routing.allocation.enable", choice, "all primaries new_primaries none"},
    {"cluster.routing.rebalance.enable", choice, "all primaries replicas none"},
    {"cluster.routing.allocation.*._id", any},
    {"cluster.routing.allocation.*._name", any},
    {"cluster.routing.allocation.*._ip", any},
    {"cluster.routing.allocation.*._host", any},
    {"cluster.routing.allocation.*.zone", any},
    {"cluster.routing.allocation.awareness.attributes", choice, "zone"},
    {"cluster.routing.allocation.node_concurrent_recoveries", integer, "2"},
    {"cluster.routing.allocation.node_concurrent_incoming_recoveries", integer},
    {"cluster.routing.allocation.node_concurrent_outgoing_recoveries", integer},
    {"cluster.routing.allocation.cluster_concurrent_rebalance", integer, "-1", dynamic, -1},

    // These concern what Troupe does not do, or requests that are refused in any case.
    {"cluster.routing.allocation.disk.*", any},
    {"cluster.routing.allocation.node_initial_primaries_recoveries", integer},
    {"cluster.info.update.interval", duration},
    {"indices.recovery.max_bytes_per_sec", bytes, "40mb"},
    {"logger.*", any},
});

}  // namespace

void known_setting::check(const settings& source, std::string_view name) const {
  const auto check_range = [&](auto number) {
    using number_type = decltype(number);
    const bool too_small = number < static_cast<number_type>(min);
    if (too_small || number > static_cast<number_type>(max))
      throw error(errors::illegal_argument,
                  "Failed to parse value [{}] for setting [{}] must be {} {}", source.text(name),
                  name, too_small ? ">=" : "<=", too_small ? min : max);
  };
  switch (type) {
    case any:
      break;
    case boolean:
      std::ignore = source.boolean(name, false);
      break;
    case integer:
      check_range(source.integer(name, 0));
      break;
    case real:
      check_range(source.real(name, 0));
      break;
    case bytes:
      std::ignore = source.bytes(name, 0);
      break;
    case memory:
      std::ignore = parse_memory(source.text(name), name);
      break;
    case duration:
      std::ignore = source.duration(name, {});
      break;
    case seeds:
      check_seeds(source, name);
      break;
    case choice:
      if (const auto choices = split_list(values, ' ');
          std::ranges::find(choices, source.text(name)) == choices.end())
        throw error(errors::illegal_argument,
                    "unsupported value [{}] for setting [{}], must be one of [{}]",
                    source.text(name), name, fmt::join(choices, ", "));
  }
}

setting_table known_index_settings() {
  return index_settings;
}

setting_table known_cluster_settings() {
  return cluster_settings;
}

const known_setting* find_setting(setting_table table, std::string_view key) {
  const auto found = std::ranges::find_if(
      table, [key](const known_setting& row) { return matches_wildcard(row.key, key); });
  return found == table.end() ? nullptr : &*found;
}

settings default_settings(setting_table table, const settings& chosen) {
  settings defaults;
  for (const known_setting& row : table) {
    if (!row.values.empty() && !chosen.contains(row.key))
      defaults.set(std::string{row.key}, std::string{row.values.substr(0, row.values.find(' '))});
  }
  return defaults;
}

}  // namespace troupe
