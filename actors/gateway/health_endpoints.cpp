#include <algorithm>
#include <array>
#include <optional>

#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"
#include "actors/shard/shard_directory.hpp"
#include "engine/base/units.hpp"

namespace troupe {
namespace {

/// From best to worst.
constexpr std::array<std::string_view, 3> status_names{"green", "yellow", "red"};
constexpr std::int64_t nodes = 1;

/// The copies of some shards. On one node, every replica is unassigned.
struct shard_counts {
  std::int64_t active = 0;
  std::int64_t unassigned_primaries = 0;
  std::int64_t replicas = 0;

  /// A closed index counts as well as it was left, as in Elasticsearch.
  void add(const services& node, const index_state& index, std::uint32_t shard) {
    ++(index.closed || node.shards.find(index.uuid, shard) ? active : unassigned_primaries);
    replicas += index.replicas;
  }

  void add(const services& node, const index_state& index) {
    for (std::uint32_t shard = 0; shard < index.routing.shards; ++shard)
      add(node, index, shard);
  }

  [[nodiscard]] std::int64_t unassigned() const { return unassigned_primaries + replicas; }

  [[nodiscard]] std::size_t status() const {
    if (unassigned_primaries != 0)
      return 2;
    return replicas != 0 ? 1 : 0;
  }

  void write(json_writer& out) const {
    out.key("active_shards").integer(active);
    out.key("relocating_shards").integer(0).key("initializing_shards").integer(0);
    out.key("unassigned_shards").integer(unassigned());
    out.key("unassigned_primary_shards").integer(unassigned_primaries);
  }
};

struct health {
  std::vector<resolved_index> indices;
  shard_counts counts;
  /// Whether an index that was named does not exist, yet.
  bool lacks_index = false;
};

/// Reads `3`, `>=3` or `ge(3)`, and the like.
bool has_enough_nodes(std::string_view wanted) {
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
        enough_nodes_(has_enough_nodes(in.text("wait_for_nodes", "1"))) {
    const std::string_view status = in.text("wait_for_status", "red");
    worst_status_ =
        static_cast<std::size_t>(std::ranges::find(status_names, status) - status_names.begin());
    if (worst_status_ == status_names.size())
      throw error(errors::illegal_argument, "unknown cluster health status [{}]", status);
    if (in.text("wait_for_active_shards") != "all")
      active_shards_ = in.integer("wait_for_active_shards", 0);
    // No shard moves, and a state is published only after its shards have started.
    std::ignore = in.boolean("wait_for_no_relocating_shards", false);
    std::ignore = in.boolean("wait_for_no_initializing_shards", false);
  }

  [[nodiscard]] health measure(const services& node, const cluster_state& state) const {
    auto resolved = attempt([&] { return resolve_indices(state, expression_, options_); });
    health result;
    result.lacks_index = !resolved.ok() && resolved.failure().is(errors::index_not_found);
    if (!result.lacks_index)
      result.indices = std::move(resolved.value());
    for (const resolved_index& each : result.indices)
      result.counts.add(node, *each.index);
    return result;
  }

  [[nodiscard]] bool is_met(const health& now) const {
    return enough_nodes_ && !now.lacks_index && now.counts.status() <= worst_status_ &&
           (active_shards_ ? now.counts.active >= *active_shards_ : now.counts.unassigned() == 0);
  }

private:
  std::string expression_;
  resolve_options options_;
  bool enough_nodes_;
  std::size_t worst_status_;
  /// Nothing means all.
  std::optional<std::int64_t> active_shards_;
};

void write_shards(json_writer& out, const services& node, const index_state& index) {
  out.key("shards").begin_object();
  for (std::uint32_t shard = 0; shard < index.routing.shards; ++shard) {
    shard_counts counts;
    counts.add(node, index, shard);
    out.key(std::to_string(shard)).begin_object();
    out.key("status").string(status_names[counts.status()]);
    out.key("primary_active").boolean(counts.active != 0);
    counts.write(out);
    out.end_object();
  }
  out.end_object();
}

void write_index(json_writer& out, const services& node, const index_state& index,
                 bool with_shards) {
  shard_counts counts;
  counts.add(node, index);
  out.key(index.name).begin_object().key("status").string(status_names[counts.status()]);
  out.key("number_of_shards").integer(index.routing.shards);
  out.key("number_of_replicas").integer(index.replicas);
  out.key("active_primary_shards").integer(counts.active);
  counts.write(out);
  if (with_shards)
    write_shards(out, node, index);
  out.end_object();
}

void send_health(const services& node, const health& now, const responder& out, bool timed_out) {
  const shard_counts& counts = now.counts;
  const std::int64_t copies = counts.active + counts.unassigned();
  std::string body;
  json_writer json{body};
  json.begin_object().key("cluster_name").string(node.identity.cluster_name);
  json.key("status").string(now.lacks_index ? "red" : status_names[counts.status()]);
  json.key("timed_out").boolean(timed_out);
  json.key("number_of_nodes").integer(nodes).key("number_of_data_nodes").integer(nodes);
  json.key("active_primary_shards").integer(counts.active);
  counts.write(json);
  for (const std::string_view idle :
       {"delayed_unassigned_shards", "number_of_pending_tasks", "number_of_in_flight_fetch",
        "task_max_waiting_in_queue_millis"})
    json.key(idle).integer(0);
  json.key("active_shards_percent_as_number")
      .real(copies == 0 ? 100.0
                        : 100.0 * static_cast<double>(counts.active) / static_cast<double>(copies));
  if (const auto level = out.asked().text("level", "cluster"); level != "cluster") {
    json.key("indices").begin_object();
    for (const resolved_index& each : now.indices)
      write_index(json, node, *each.index, level == "shards");
    json.end_object();
  }
  json.end_object();
  out.send(timed_out ? 408 : 200, std::move(body));
}

void answer_when_met(const services& node, const health_request& asked, const responder& out,
                     std::chrono::steady_clock::time_point deadline) {
  // A shard that recovers publishes no new state, so a wait also looks again this often.
  constexpr std::chrono::nanoseconds longest_wait = std::chrono::seconds{1};
  const health now = asked.measure(node, *node.cluster.state());
  const std::chrono::nanoseconds left = deadline - node.context.now();
  if (asked.is_met(now) || left.count() <= 0) {
    send_health(node, now, out, !asked.is_met(now));
    return;
  }
  node.cluster.await(
      [&node, asked](const cluster_state& state) {
        return asked.is_met(asked.measure(node, state));
      },
      std::min(left, longest_wait), or_fail(out, [&node, asked, out, deadline](bool /*met*/) {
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
