#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "actors/gateway/cluster_rest.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/shard_calls.hpp"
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

std::vector<shard_call> calls_for(const std::vector<index_ptr>& indices,
                                  std::span<const listed_copy> copies,
                                  const cluster_figures& measured) {
  std::vector<shard_call> calls;
  for (const index_ptr& index : indices) {
    for (const listed_copy& copy : take_alike(copies, &listed_copy::index)) {
      if (const error* failure = measured.failure_of(copy))
        calls.push_back({index, copy.shard, copy.node->id, *failure});
      else if (copy.serves())
        calls.push_back({index, copy.shard, copy.node->id});
      else if (copy.is_primary)
        calls.push_back(call_to_nobody(index, copy.shard));
    }
  }
  return calls;
}

class stats_writer {
public:
  explicit stats_writer(const request& in)
      : sections_(sections_of(in)),
        level_(in.text("level", "indices")),
        for_humans_(in.boolean("human", false)) {
    if (level_ != "cluster" && level_ != "indices" && level_ != "shards")
      throw error{errors::illegal_argument,
                  "level parameter must be one of [cluster] or [indices] or [shards] but was [{}]",
                  level_};
  }

  /// `copies` are those of `indices`, in order. Call it once.
  [[nodiscard]] std::string write(const std::vector<index_ptr>& indices,
                                  std::span<const listed_copy> copies,
                                  const cluster_figures& measured) {
    write_shards_member(out_.begin_object(), indices, calls_for(indices, copies, measured));
    out_.key("_all").begin_object();
    write_totals(copies, measured);
    out_.end_object();
    if (level_ != "cluster") {
      out_.key("indices").begin_object();
      while (!copies.empty())
        write_index(take_alike(copies, &listed_copy::index), measured);
      out_.end_object();
    }
    out_.end_object();
    return std::move(json_);
  }

private:
  void write_index(std::span<const listed_copy> copies, const cluster_figures& measured) {
    const index_state& index = *copies.front().index;
    out_.key(index.name).begin_object().key("uuid").string(index.uuid);
    write_totals(copies, measured);
    if (level_ == "shards") {
      out_.key("shards").begin_object();
      while (!copies.empty()) {
        out_.key(std::to_string(copies.front().shard)).begin_array();
        for (const listed_copy& copy : take_alike(copies, &listed_copy::shard)) {
          if (const copy_figures* own = measured.of(copy))
            write_copy(copy, *own);
        }
        out_.end_array();
      }
      out_.end_object();
    }
    out_.end_object();
  }

  void write_copy(const listed_copy& copy, const copy_figures& own) {
    write_routing_members(out_.begin_object().key("routing").begin_object(), copy);
    out_.end_object();
    write_sections(own.stats);
    out_.key("seq_no").begin_object().key("max_seq_no").integer(own.max_seq_no).end_object();
    out_.end_object();
  }

  void write_totals(std::span<const listed_copy> copies, const cluster_figures& measured) {
    for (const bool only_primaries : {true, false}) {
      out_.key(only_primaries ? "primaries" : "total").begin_object();
      write_sections(measured.sum(copies, only_primaries));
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

  std::string json_;
  json_writer out_{json_};
  std::vector<std::string> sections_;
  std::string_view level_;
  bool for_humans_;
};

void index_stats(const services& node, const request& in, const responder& out) {
  const auto writer = std::make_shared<stats_writer>(in);
  const state_ptr state = node.cluster.state();
  const auto indices = open_indices_named_by(in, *state, index_access::metadata_read);
  answer_with_figures(node, state, {.copies = list_copies(*state, indices)}, out,
                      [=](const figures_wanted& wanted, const cluster_figures& measured) {
                        out.send(200, writer->write(indices, wanted.copies, measured));
                      });
}

}  // namespace

void add_stats_routes(router& routes) {
  routes.add("GET", "/_stats /_stats/{metric} /{index}/_stats /{index}/_stats/{metric}",
             index_stats, {index_option_parameters, "level forbid_closed_indices"});
}

}  // namespace troupe
