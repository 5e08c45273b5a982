#include <algorithm>
#include <optional>

#include "actors/gateway/cluster_rest.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"
#include "engine/base/units.hpp"

namespace troupe {
namespace {

struct health {
  std::vector<resolved_index> indices;
  shard_counts counts;
  /// Whether an index that was named does not exist, yet.
  bool lacks_index = false;
  node_counts nodes;
};

/// Reads `3`, `>=3` or `ge(3)`, and the like.
bool has_enough_nodes(std::int64_t nodes, std::string_view wanted) {
  const auto digits = std::min(wanted.find_first_of("0123456789"), wanted.size());
  const std::string_view relation = wanted.substr(0, digits);
  const std::int64_t count =
      parse_integer(wanted.substr(digits, wanted.find(')') - digits), "wait_for_nodes");
  if (relation.empty())
    return nodes == count;
  if (relation == ">=" || relation == "ge(")
    return nodes >= count;
  if (relation == "<=" || relation == "le(")
    return nodes <= count;
  if (relation == ">" || relation == "gt(")
    return nodes > count;
  if (relation == "<" || relation == "lt(")
    return nodes < count;
  throw error(errors::illegal_argument, "failed to parse [wait_for_nodes] from [{}]", wanted);
}

class health_request {
public:
  explicit health_request(const request& in)
      : expression_(in.text("index")),
        options_(in.index_options(
            {.expand_closed = true, .expand_hidden = true, .forbid_closed = false})),
        nodes_(in.text("wait_for_nodes", ">=0")),
        worst_status_(parse_health_status(in.text("wait_for_status", "red"))),
        none_relocating_(in.boolean("wait_for_no_relocating_shards", false)),
        none_initializing_(in.boolean("wait_for_no_initializing_shards", false)) {
    if (in.text("wait_for_active_shards") != "all")
      active_shards_ = in.integer("wait_for_active_shards", 0);
  }

  [[nodiscard]] health measure(const cluster_state& state) const {
    auto resolved = attempt([&] { return resolve_indices(state, expression_, options_); });
    health result;
    result.nodes = count_nodes(state);
    result.lacks_index = !resolved.ok() && resolved.failure().is(errors::index_not_found);
    if (result.lacks_index)
      result.counts.status = health_status::red;
    else
      result.indices = std::move(resolved.value());
    for (const resolved_index& each : result.indices)
      result.counts.add(state, *each.index);
    return result;
  }

  [[nodiscard]] bool is_met(const health& now) const {
    const shard_counts& counts = now.counts;
    const bool has_enough_shards = active_shards_ ? counts.active >= *active_shards_
                                                  : counts.unassigned + counts.initializing == 0;
    return has_enough_nodes(now.nodes.all, nodes_) && has_enough_shards && !now.lacks_index &&
           counts.status <= worst_status_ && !(none_relocating_ && counts.relocating != 0) &&
           !(none_initializing_ && counts.initializing != 0);
  }

private:
  std::string expression_;
  resolve_options options_;
  std::string nodes_;
  health_status worst_status_;
  bool none_relocating_;
  bool none_initializing_;
  /// Nothing means all.
  std::optional<std::int64_t> active_shards_;
};

void write_counts(json_writer& out, const shard_counts& counts) {
  out.key("active_shards").integer(counts.active);
  out.key("relocating_shards").integer(counts.relocating);
  out.key("initializing_shards").integer(counts.initializing);
  out.key("unassigned_shards").integer(counts.unassigned);
  out.key("unassigned_primary_shards").integer(counts.unassigned_primaries);
}

void write_shards(json_writer& out, const cluster_state& state, const index_state& index) {
  out.key("shards").begin_object();
  for (std::uint32_t shard = 0; shard < index.routing.shards; ++shard) {
    shard_counts counts;
    counts.add(state, index, shard);
    out.key(std::to_string(shard)).begin_object().key("status").string(name_of(counts.status));
    out.key("primary_active").boolean(counts.active_primaries != 0);
    write_counts(out, counts);
    out.end_object();
  }
  out.end_object();
}

void write_index(json_writer& out, const cluster_state& state, const index_state& index,
                 bool with_shards) {
  shard_counts counts;
  counts.add(state, index);
  out.key(index.name).begin_object().key("status").string(name_of(counts.status));
  out.key("number_of_shards").integer(index.routing.shards);
  out.key("number_of_replicas").integer(index.replicas);
  out.key("active_primary_shards").integer(counts.active_primaries);
  write_counts(out, counts);
  if (with_shards)
    write_shards(out, state, index);
  out.end_object();
}

void send_health(const services& node, const cluster_state& state, const health& now,
                 const responder& out, bool timed_out) {
  const shard_counts& counts = now.counts;
  std::string body;
  json_writer json{body};
  json.begin_object().key("cluster_name").string(node.identity.cluster_name);
  json.key("status").string(name_of(counts.status)).key("timed_out").boolean(timed_out);
  json.key("number_of_nodes").integer(now.nodes.all);
  json.key("number_of_data_nodes").integer(now.nodes.with_data);
  json.key("active_primary_shards").integer(counts.active_primaries);
  write_counts(json, counts);
  json.key("delayed_unassigned_shards").integer(counts.delayed);
  for (const std::string_view idle :
       {"number_of_pending_tasks", "number_of_in_flight_fetch", "task_max_waiting_in_queue_millis"})
    json.key(idle).integer(0);
  json.key("active_shards_percent_as_number").real(counts.active_percent());
  if (const auto level = out.asked().text("level", "cluster"); level != "cluster") {
    json.key("indices").begin_object();
    for (const resolved_index& each : now.indices)
      write_index(json, state, *each.index, level == "shards");
    json.end_object();
  }
  json.end_object();
  out.send(timed_out ? 408 : 200, std::move(body));
}

/// A state that meets the request may be gone by the time that the wait ends.
void answer_when_met(const services& node, const health_request& asked, const responder& out,
                     std::chrono::steady_clock::time_point deadline) {
  const state_ptr state = node.cluster.state();
  const health now = asked.measure(*state);
  const std::chrono::nanoseconds left = deadline - node.context.now();
  if (const bool is_met = asked.is_met(now); is_met || left.count() <= 0) {
    send_health(node, *state, now, out, !is_met);
    return;
  }
  node.cluster.await(
      [asked](const cluster_state& next) { return asked.is_met(asked.measure(next)); }, left,
      or_fail(out, [&node, asked, out, deadline](bool /*met*/) {
        answer_when_met(node, asked, out, deadline);
      }));
}

void get_health(const services& node, const request& in, const responder& out) {
  const std::string_view level = in.text("level", "cluster");
  if (level != "cluster" && level != "indices" && level != "shards")
    throw error(errors::illegal_argument,
                "level parameter must be one of [cluster] or [indices] or [shards] but was [{}]",
                level);
  const auto timeout = in.duration("timeout", std::chrono::seconds{30});
  answer_when_met(node, health_request{in}, out, node.context.now() + timeout);
}

}  // namespace

void add_health_routes(router& routes) {
  routes.add("GET", "/_cluster/health /_cluster/health/{index}", get_health,
             {timeout_parameters,
              "expand_wildcards level local wait_for_active_shards wait_for_events wait_for_nodes "
              "wait_for_no_initializing_shards wait_for_no_relocating_shards wait_for_status"});
}

}  // namespace troupe
