#include <algorithm>
#include <array>

#include "actors/cluster/node_selectors.hpp"
#include "actors/gateway/cluster_rest.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"
#include "actors/gateway/rest_api.hpp"
#include "actors/jobs/figures.hpp"

namespace troupe {
namespace {

constexpr std::array<std::string_view, 5> node_metrics{"http", "os", "process", "settings",
                                                       "transport"};

void get_root(const services& node, const request& /*in*/, const responder& out) {
  std::string body;
  json_writer json{body};
  json.begin_object().key("name").string(node.identity.name);
  json.key("cluster_name").string(node.identity.cluster_name);
  json.key("cluster_uuid").string(node.cluster.state()->globals().cluster_uuid);
  // Clients check these to decide whether and how to talk, so they describe the API.
  json.key("version").begin_object().key("number").string(node.identity.reported_version);
  json.key("build_flavor").string("default").key("build_type").string("unknown");
  json.key("build_hash").string("unknown").key("build_date").string("1970-01-01T00:00:00.000Z");
  json.key("build_snapshot").boolean(false).key("lucene_version").string("9.12.2");
  json.key("minimum_wire_compatibility_version").string("7.17.0");
  json.key("minimum_index_compatibility_version").string("7.0.0");
  json.key("troupe_version").string(TROUPE_VERSION).end_object();
  json.key("tagline").string("You Know, for Search").end_object();
  out.send(200, std::move(body));
}

bool is_metric(std::string_view name) {
  return std::ranges::find(node_metrics, name) != node_metrics.end();
}

/// `machine` is empty unless one of `metrics` needs it.
void write_node(json_writer& out, const services& node, const member& shown,
                schema::MachineFigures::Reader machine, const std::vector<std::string>& metrics,
                bool flat_settings) {
  write_member(out.key(shown.id).begin_object(), shown);
  out.key("host").string(host_of(shown)).key("ip").string(host_of(shown));
  out.key("version").string(shown.version).key("build_flavor").string("default");
  if (is_selected(metrics, "settings"))
    write_settings(out.key("settings"),
                   settings{{{"cluster.name", node.identity.cluster_name},
                             {"node.name", shown.name},
                             {"path.data", std::string{as_view(machine.getDataPath())}}}},
                   flat_settings);
  if (is_selected(metrics, "os")) {
    out.key("os").begin_object().key("name").string("Linux");
    out.key("available_processors").integer(machine.getProcessors());
    out.key("allocated_processors").integer(machine.getProcessors()).end_object();
  }
  if (is_selected(metrics, "process")) {
    out.key("process").begin_object().key("id").integer(machine.getProcessId());
    out.key("mlockall").boolean(false).end_object();
  }
  if (is_selected(metrics, "transport") && !shown.transport_address.empty()) {
    out.key("transport").begin_object().key("publish_address").string(shown.transport_address);
    out.end_object();
  }
  if (is_selected(metrics, "http")) {
    out.key("http").begin_object();
    out.key("bound_address").begin_array().string(shown.http_address).end_array();
    out.key("publish_address").string(shown.http_address);
    out.key("max_content_length_in_bytes").integer(max_body_bytes).end_object();
  }
  out.end_object();
}

void write_nodes_member(json_writer& out, std::int64_t total, const cluster_figures& measured) {
  const std::int64_t failed = std::ssize(measured.failures);
  out.key("_nodes").begin_object().key("total").integer(total);
  out.key("successful").integer(total - failed).key("failed").integer(failed);
  if (failed > 0) {
    out.key("failures").begin_array();
    for (const auto& [id, cause] : measured.failures) {
      write_error_members(out.begin_object(),
                          error{{"failed_node_exception", 500}, "Failed node [{}]", id}
                              .with("node_id", id)
                              .caused_by(cause));
      out.end_object();
    }
    out.end_array();
  }
  out.end_object();
}

void get_nodes(const services& node, const request& in, const responder& out) {
  auto selectors = in.list("nodes");
  auto metrics = in.list("metrics");
  if (!in.has("metrics") && std::ranges::all_of(selectors, is_metric))
    metrics = std::exchange(selectors, {});
  for (const std::string_view other_api : {"stats", "usage", "hot_threads"}) {
    if (in.text("nodes") == other_api || in.text("metrics") == other_api)
      throw error(errors::illegal_argument, "[_nodes/{}] is not supported", other_api);
  }
  const bool flat_settings = in.boolean("flat_settings", false);
  const auto shown =
      present_nodes_named(*node.cluster.state(), selectors.empty() ? "" : in.text("nodes"));
  // Clients ask for `http` to find the nodes, with little patience, so that asks no node.
  figures_wanted wanted{.machines = true};
  if (is_selected(metrics, "os") || is_selected(metrics, "process") ||
      is_selected(metrics, "settings"))
    wanted.nodes = shown;
  const auto answer = [&node, out, shown, metrics, flat_settings](const cluster_figures& measured) {
    std::string body;
    json_writer json{body};
    write_nodes_member(json.begin_object(), std::ssize(shown), measured);
    json.key("cluster_name").string(node.identity.cluster_name).key("nodes").begin_object();
    for (const member_ptr& each : shown) {
      if (!measured.failures.contains(each->id))
        write_node(json, node, *each, measured.of(*each).getMachine(), metrics, flat_settings);
    }
    json.end_object().end_object();
    out.send(200, std::move(body));
  };
  gather_figures(node.context, node.peers, wanted, or_fail(out, answer));
}

}  // namespace

void add_node_routes(router& routes) {
  routes.add("GET HEAD", "/", get_root);
  routes.add("GET", "/_nodes /_nodes/{nodes} /_nodes/{nodes}/{metrics}", get_nodes,
             {"flat_settings timeout"});
}

}  // namespace troupe
