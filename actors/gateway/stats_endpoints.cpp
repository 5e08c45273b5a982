#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <string>
#include <vector>

#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/shard_calls.hpp"
#include "actors/shard/shard_directory.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/suggestion.hpp"
#include "engine/base/units.hpp"

namespace troupe {
namespace {

using enum shard_stat;

enum class unit : std::uint8_t { number, bytes, time };

struct figure {
  std::string_view section;
  /// Without `_in_bytes` or `_in_millis`.
  std::string_view name;
  shard_stat stat;
  unit kind = unit::number;
  /// Added to `stat`, unless it is `count`.
  shard_stat plus = count;
};

constexpr std::array figures{
    figure{"docs", "count", docs},
    figure{"docs", "deleted", deleted_docs},
    figure{"store", "size", store_bytes, unit::bytes},
    figure{"store", "total_data_set_size", store_bytes, unit::bytes},
    figure{"indexing", "index_total", indexed},
    figure{"indexing", "index_time", index_nanos, unit::time},
    figure{"indexing", "index_failed", index_failures},
    figure{"indexing", "delete_total", deletes},
    figure{"indexing", "noop_update_total", noop_updates},
    figure{"indexing", "throttle_time", throttled_nanos, unit::time},
    figure{"get", "total", gets_found, unit::number, gets_missing},
    figure{"get", "time", gets_found_nanos, unit::time, gets_missing_nanos},
    figure{"get", "exists_total", gets_found},
    figure{"get", "exists_time", gets_found_nanos, unit::time},
    figure{"get", "missing_total", gets_missing},
    figure{"get", "missing_time", gets_missing_nanos, unit::time},
    figure{"merges", "current", running_merges},
    figure{"merges", "current_docs", running_merge_docs},
    figure{"merges", "current_size", running_merge_bytes, unit::bytes},
    figure{"merges", "total", merges},
    figure{"merges", "total_time", merge_nanos, unit::time},
    figure{"merges", "total_docs", merged_docs},
    figure{"merges", "total_size", merged_bytes, unit::bytes},
    figure{"refresh", "total", refreshes},
    figure{"refresh", "total_time", refresh_nanos, unit::time},
    figure{"refresh", "external_total", refreshes},
    figure{"refresh", "external_total_time", refresh_nanos, unit::time},
    figure{"refresh", "listeners", refresh_listeners},
    figure{"flush", "total", flushes},
    figure{"flush", "periodic", periodic_flushes},
    figure{"flush", "total_time", flush_nanos, unit::time},
    figure{"segments", "count", segments},
    figure{"segments", "index_writer_memory", buffer_bytes, unit::bytes},
    figure{"translog", "operations", log_operations},
    figure{"translog", "size", log_bytes, unit::bytes},
    figure{"translog", "uncommitted_operations", log_operations},
    figure{"translog", "uncommitted_size", log_bytes, unit::bytes},
};

constexpr std::array<std::string_view, 9> measured_metrics{
    "docs", "store", "indexing", "get", "merge", "refresh", "flush", "segments", "translog"};
constexpr std::array<std::string_view, 13> other_metrics{
    "bulk",          "completion", "dense_vector",  "fielddata", "mappings",
    "query_cache",   "recovery",   "request_cache", "search",    "shard_stats",
    "sparse_vector", "suggest",    "warmer"};

std::string suggestion_for(std::string_view typed) {
  std::vector<std::string_view> names{measured_metrics.begin(), measured_metrics.end()};
  names.insert(names.end(), other_metrics.begin(), other_metrics.end());
  const std::string suggestion = did_you_mean(typed, names);
  return suggestion.empty() ? "" : " ->" + suggestion;
}

/// The sections that the request's metrics ask for.
std::vector<std::string> sections_of(const request& in) {
  std::vector<std::string> metrics = in.list("metric");
  const bool asks_for_all = std::ranges::find(metrics, "_all") != metrics.end();
  const std::string path = fmt::format("{}{}/_stats/{}", in.has("index") ? "/" : "",
                                       in.text("index"), in.text("metric"));
  if (asks_for_all && metrics.size() > 1)
    throw error{errors::illegal_argument, "request [{}] contains _all and individual metrics [{}]",
                path, in.text("metric")};
  if (asks_for_all || metrics.empty())
    metrics.assign(measured_metrics.begin(), measured_metrics.end());
  for (std::string& metric : metrics) {
    if (std::ranges::find(other_metrics, metric) != other_metrics.end())
      throw error{errors::illegal_argument, "metric [{}] is not supported; these are: [{}]", metric,
                  fmt::join(measured_metrics, ", ")};
    if (std::ranges::find(measured_metrics, metric) == measured_metrics.end())
      throw error{errors::illegal_argument, "request [{}] contains unrecognized metric: [{}]{}",
                  path, metric, suggestion_for(metric)};
    if (metric == "merge")
      metric = "merges";
  }
  return metrics;
}

class stats_writer {
public:
  stats_writer(const request& in, std::string& json)
      : out_(json),
        sections_(sections_of(in)),
        level_(in.text("level", "indices")),
        for_humans_(in.boolean("human", false)) {
    if (level_ != "cluster" && level_ != "indices" && level_ != "shards")
      throw error{errors::illegal_argument,
                  "level parameter must be one of [cluster] or [indices] or [shards] but was [{}]",
                  level_};
  }

  /// `stats` holds those of each call.
  void write(const std::vector<shard_call>& calls, std::span<const shard_stats> stats,
             std::string_view node_id) {
    write_shards_member(out_.begin_object(), calls);
    out_.key("_all").begin_object();
    write_totals(stats);
    out_.end_object();
    if (level_ != "cluster") {
      out_.key("indices").begin_object();
      for (std::size_t first = 0; first < calls.size(); first += calls[first].index->routing.shards)
        write_index(std::span{calls}.subspan(first, calls[first].index->routing.shards),
                    stats.subspan(first, calls[first].index->routing.shards), node_id);
      out_.end_object();
    }
    out_.end_object();
  }

private:
  void write_index(std::span<const shard_call> calls, std::span<const shard_stats> stats,
                   std::string_view node_id) {
    const index_state& index = *calls.front().index;
    out_.key(index.name).begin_object().key("uuid").string(index.uuid);
    write_totals(stats);
    if (level_ == "shards") {
      out_.key("shards").begin_object();
      for (const shard_call& call : calls) {
        if (!call.result.ok())
          continue;
        out_.key(std::to_string(call.number)).begin_array().begin_object();
        out_.key("routing").begin_object().key("state").string("STARTED");
        out_.key("primary").boolean(true).key("node").string(node_id);
        out_.key("relocating_node").null().end_object();
        write_sections(stats[call.number]);
        out_.end_object().end_array();
      }
      out_.end_object();
    }
    out_.end_object();
  }

  /// Every copy that is open is a primary.
  void write_totals(std::span<const shard_stats> stats) {
    shard_stats total;
    for (const shard_stats& each : stats)
      total += each;
    for (const std::string_view copies : {"primaries", "total"}) {
      out_.key(copies).begin_object();
      write_sections(total);
      out_.end_object();
    }
  }

  void write_sections(const shard_stats& stats) {
    for (const auto* next = figures.begin(); next != figures.end();) {
      const std::string_view section = next->section;
      const bool is_wanted = std::ranges::find(sections_, section) != sections_.end();
      if (is_wanted)
        out_.key(section).begin_object();
      for (; next != figures.end() && next->section == section; ++next)
        if (is_wanted)
          write_figure(*next, stats[next->stat] + (next->plus == count ? 0 : stats[next->plus]));
      if (is_wanted)
        out_.end_object();
    }
  }

  void write_figure(const figure& which, std::int64_t value) {
    if (which.kind == unit::number) {
      out_.key(which.name).integer(value);
    } else if (which.kind == unit::bytes) {
      if (for_humans_)
        out_.key(which.name).string(format_bytes(value));
      out_.key(fmt::format("{}_in_bytes", which.name)).integer(value);
    } else {
      const auto time =
          std::chrono::floor<std::chrono::milliseconds>(std::chrono::nanoseconds{value});
      if (for_humans_)
        out_.key(which.name).string(format_duration(time));
      out_.key(fmt::format("{}_in_millis", which.name)).integer(time.count());
    }
  }

  json_writer out_;
  std::vector<std::string> sections_;
  std::string_view level_;
  bool for_humans_;
};

void index_stats(const services& node, const request& in, const responder& out) {
  std::string json;
  stats_writer writer{in, json};
  const state_ptr state = node.cluster.state();
  std::vector<shard_call> calls = shards_named_by(in, *state, index_access::metadata_read);
  std::vector<shard_stats> stats(calls.size());
  for (std::size_t i = 0; i < calls.size(); ++i)
    calls[i].result = attempt(
        [&] { stats[i] = node.shards.at(calls[i].index->uuid, calls[i].number)->store().stats(); });
  writer.write(calls, stats, state->globals().node_id);
  out.send(200, std::move(json));
}

}  // namespace

void add_stats_routes(router& routes) {
  routes.add("GET", "/_stats /_stats/{metric} /{index}/_stats /{index}/_stats/{metric}",
             index_stats, {index_option_parameters, "level forbid_closed_indices"});
}

}  // namespace troupe
