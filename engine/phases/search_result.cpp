#include "engine/phases/search_result.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "engine/fetch/hit_writer.hpp"
#include "engine/phases/search_profile.hpp"
#include "engine/phases/search_request.hpp"

namespace troupe {
namespace {

/// The shards of an index mostly fail alike, and one then stands for all.
std::vector<const shard_failure*> distinct(const std::vector<shard_failure>& failures) {
  std::set<std::tuple<std::string_view, std::string_view, std::string_view>> seen;
  std::vector<const shard_failure*> firsts;
  for (const shard_failure& failure : failures)
    if (seen.emplace(failure.index, failure.cause.type(), failure.cause.reason()).second)
      firsts.push_back(&failure);
  return firsts;
}

void write_error(json_writer& out, const error& failure) {
  write_error_members(out.begin_object(), failure);
  out.end_object();
}

void write_failures(json_writer& out, const std::vector<shard_failure>& failures) {
  out.begin_array();
  for (const shard_failure* failure : distinct(failures)) {
    out.begin_object().key("shard").integer(failure->shard).key("index").string(failure->index);
    failure->node.empty() ? out.key("node").null() : out.key("node").string(failure->node);
    write_error(out.key("reason"), failure->cause);
    out.end_object();
  }
  out.end_array();
}

void write_counts(json_writer& out, const shard_tally& shards) {
  const auto total = static_cast<std::int64_t>(shards.total);
  const auto failed = std::ssize(shards.failures);
  out.key("total").integer(total).key("successful").integer(total - failed);
  out.key("skipped").integer(static_cast<std::int64_t>(shards.skipped));
  out.key("failed").integer(failed);
}

std::string_view status_name(const cluster_tally& cluster) noexcept {
  const std::size_t failed = cluster.shards.failures.size();
  if (cluster.failure || (failed > 0 && failed == cluster.shards.total))
    return cluster.skip_unavailable ? "skipped" : "failed";
  return failed > 0 || cluster.timed_out ? "partial" : "successful";
}

void write_cluster(json_writer& out, const cluster_tally& cluster) {
  out.begin_object().key("status").string(status_name(cluster));
  out.key("indices").string(cluster.indices).key("timed_out").boolean(cluster.timed_out);
  if (cluster.failure) {
    out.key("failures").begin_array().begin_object().key("shard").integer(-1).key("index").null();
    write_error(out.key("reason"), *cluster.failure);
    out.end_object().end_array();
  } else {
    write_counts(out.key("_shards").begin_object(), cluster.shards);
    out.end_object();
    if (!cluster.shards.failures.empty())
      write_failures(out.key("failures"), cluster.shards.failures);
  }
  out.end_object();
}

void write_total(json_writer& out, const std::optional<total_hits>& total, bool as_integer) {
  const std::int64_t value = total ? static_cast<std::int64_t>(total->value) : -1;
  if (as_integer) {
    out.key("total").integer(value);
  } else if (total) {
    out.key("total").begin_object().key("value").integer(value);
    out.key("relation").string(total->is_lower_bound ? "gte" : "eq").end_object();
  }
}

/// Writes a hit up to the inside of its `inner_hits`, which a `nested` query may have begun.
void open_inner_hits(json_writer& out, std::string_view hit, const search_request& request) {
  if (hit.find(R"("inner_hits":)") == std::string_view::npos) {
    out.raw(hit.substr(0, hit.size() - 1)).key("inner_hits").begin_object();
    return;
  }
  const json_document parsed{hit};
  out.begin_object();
  for (const json_value& member : parsed.root())
    if (member.key() != "inner_hits")
      out.key(member.key()).raw(member.raw());
  out.key("inner_hits").begin_object();
  if (const json_value* nested = parsed.root().find("inner_hits"))
    for (const json_value& list : *nested)
      if (std::ranges::count(request.inner_hits, list.key(), &inner_hits_request::name) == 0)
        out.key(list.key()).raw(list.raw());
}

void write_hits(json_writer& out, const hit_list& found, const search_request& request) {
  write_total(out.key("hits").begin_object(), found.total, request.mode.total_as_integer);
  if (found.total_groups)
    out.key("total_groups").integer(static_cast<std::int64_t>(*found.total_groups));
  write_score(out.key("max_score"), found.max_score);
  out.key("hits").begin_array();
  auto inner = found.inner_hits.begin();
  for (const fetched_hit& hit : found.hits) {
    if (inner == found.inner_hits.end()) {
      out.raw(hit.json());
      continue;
    }
    open_inner_hits(out, hit.json(), request);
    for (const inner_hits_request& definition : request.inner_hits) {
      write_hits(out.key(definition.name).begin_object(), *inner++, request);
      out.end_object();
    }
    out.end_object().end_object();
  }
  out.end_array().end_object();
}

std::size_t estimated_size(const hit_list& found) noexcept {
  std::size_t size = 128;
  for (const fetched_hit& hit : found.hits)
    size += hit.json().size() + 1;
  for (const hit_list& inner : found.inner_hits)
    size += estimated_size(inner);
  return size;
}

}  // namespace

fetched_hit::fetched_hit(const message<schema::FetchResult>& from, unsigned index)
    : owner_(from.owner()) {
  const auto ends = from->getEnds();
  if (index >= ends.size())
    throw error{errors::internal, "a shard sent fewer hits than it was asked for"};
  const std::uint32_t start = index == 0 ? 0 : ends[index - 1];
  json_ = as_view(from->getJson()).substr(start, ends[index] - start);
}

std::uint16_t status_of(const search_outcome& outcome) noexcept {
  if (const auto* failure = std::get_if<error>(&outcome))
    return failure->status();
  const auto* failed = std::get_if<phase_failure>(&outcome);
  if (failed == nullptr)
    return 200;
  std::uint16_t status = failed->failures.front().cause.status();
  for (const shard_failure& failure : failed->failures)
    if (failure.cause.status() >= 500)
      status = failure.cause.status();
  return status;
}

void write_shards(json_writer& out, const shard_tally& shards) {
  write_counts(out.begin_object(), shards);
  if (!shards.failures.empty())
    write_failures(out.key("failures"), shards.failures);
  out.end_object();
}

void write_clusters(json_writer& out, const std::vector<cluster_tally>& clusters) {
  if (clusters.empty())
    return;
  out.key("_clusters").begin_object().key("total").integer(std::ssize(clusters));
  for (const std::string_view status : {"successful", "skipped", "running", "partial", "failed"})
    out.key(status).integer(std::ranges::count(
        clusters, status, [](const cluster_tally& cluster) { return status_name(cluster); }));
  out.key("details").begin_object();
  for (const cluster_tally& cluster : clusters)
    write_cluster(out.key(cluster.name.empty() ? "(local)" : cluster.name), cluster);
  out.end_object().end_object();
}

void write_phase_failure(json_writer& out, const phase_failure& failed) {
  out.begin_object().key("root_cause").begin_array();
  for (const shard_failure* failure : distinct(failed.failures))
    write_root_cause(out, failure->cause);
  out.end_array().key("type").string("search_phase_execution_exception");
  out.key("reason").string(failed.reason).key("phase").string(failed.phase);
  write_failures(out.key("grouped").boolean(true).key("failed_shards"), failed.failures);
  write_error(out.key("caused_by"), failed.failures.front().cause);
  out.end_object();
}

void write_result(json_writer& out, const search_result& result, const search_request& request) {
  if (!result.hold_id.empty())
    out.key(request.mode.is_scroll ? "_scroll_id" : "pit_id").string(result.hold_id);
  out.key("took").integer(result.took.count()).key("timed_out").boolean(result.timed_out);
  if (result.terminated_early)
    out.key("terminated_early").boolean(*result.terminated_early);
  if (result.reduce_phases != 1)
    out.key("num_reduce_phases").integer(result.reduce_phases);
  write_shards(out.key("_shards"), result.shards);
  write_clusters(out, result.clusters);
  write_hits(out, result.found, request);
  if (!result.aggregations.empty())
    out.key("aggregations").raw(result.aggregations);
  if (!result.suggestions.empty())
    out.key("suggest").raw(result.suggestions);
  if (result.profile)
    write_profile(out.key("profile"), *result.profile);
}

std::size_t estimated_size(const search_outcome& outcome) noexcept {
  const auto* result = std::get_if<search_result>(&outcome);
  if (result == nullptr)
    return 256;
  return 256 + estimated_size(result->found) + result->aggregations.size() +
         result->suggestions.size() + result->hold_id.size();
}

}  // namespace troupe
