#include <unistd.h>

#include <algorithm>
#include <array>

#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"
#include "actors/gateway/node_selectors.hpp"
#include "actors/gateway/rest_api.hpp"

namespace troupe {
namespace {

constexpr std::array<std::string_view, 4> node_metrics{"http", "os", "process", "settings"};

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

void write_node(json_writer& out, const services& node, const std::vector<std::string>& metrics,
                bool flat_settings) {
  const node_identity& identity = node.identity;
  out.begin_object().key("name").string(identity.name);
  out.key("host").string(node_host).key("ip").string(node_host);
  out.key("version").string(identity.reported_version).key("build_flavor").string("default");
  out.key("roles").raw(R"(["data","master"])").key("attributes").raw("{}");
  if (is_selected(metrics, "settings"))
    write_settings(out.key("settings"),
                   settings{{{"cluster.name", identity.cluster_name},
                             {"node.name", identity.name},
                             {"path.data", node.context.data_path}}},
                   flat_settings);
  if (is_selected(metrics, "os")) {
    const auto cores = static_cast<std::int64_t>(node.context.jobs.parallelism());
    out.key("os").begin_object().key("name").string("Linux");
    out.key("available_processors").integer(cores).key("allocated_processors").integer(cores);
    out.end_object();
  }
  if (is_selected(metrics, "process")) {
    out.key("process").begin_object().key("id").integer(getpid());
    out.key("mlockall").boolean(false).end_object();
  }
  if (is_selected(metrics, "http")) {
    out.key("http").begin_object();
    out.key("bound_address").begin_array().string(identity.http_address).end_array();
    out.key("publish_address").string(identity.http_address);
    out.key("max_content_length_in_bytes").integer(max_body_bytes).end_object();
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
  const std::string id = node.cluster.state()->globals().node_id;
  const bool selected = selectors.empty() || selects_node(node, in.text("nodes"));
  std::string body;
  json_writer json{body};
  json.begin_object().key("_nodes").begin_object().key("total").integer(selected ? 1 : 0);
  json.key("successful").integer(selected ? 1 : 0).key("failed").integer(0).end_object();
  json.key("cluster_name").string(node.identity.cluster_name).key("nodes").begin_object();
  if (selected)
    write_node(json.key(id), node, metrics, in.boolean("flat_settings", false));
  json.end_object().end_object();
  out.send(200, std::move(body));
}

}  // namespace

void add_node_routes(router& routes) {
  routes.add("GET HEAD", "/", get_root);
  routes.add("GET", "/_nodes /_nodes/{nodes} /_nodes/{nodes}/{metrics}", get_nodes,
             {"flat_settings timeout"});
}

}  // namespace troupe
