#include "actors/gateway/endpoints.hpp"
#include "actors/search/remote/remote_links.hpp"
#include "actors/search/search_service.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/units.hpp"

namespace troupe {
namespace {

void remote_info(const services& node, const request& /*in*/, const responder& out) {
  std::string json;
  json_writer reply{json};
  reply.begin_object();
  for (const remote_status& remote : node.search.remotes()) {
    reply.key(remote.declared.name).begin_object();
    reply.key("connected").boolean(remote.linked_nodes > 0).key("mode").string("sniff");
    reply.key("seeds").begin_array();
    for (const std::string& seed : remote.declared.seeds)
      reply.string(seed);
    reply.end_array();
    reply.key("num_nodes_connected").integer(static_cast<std::int64_t>(remote.linked_nodes));
    reply.key("max_connections_per_cluster").integer(max_remote_nodes);
    reply.key("initial_connect_timeout").string(format_duration(dial_patience));
    reply.key("skip_unavailable").boolean(remote.declared.skip_unavailable).end_object();
  }
  reply.end_object();
  out.send(200, std::move(json));
}

}  // namespace

void add_remote_routes(router& routes) {
  routes.add("GET", "/_remote/info", remote_info, {});
}

}  // namespace troupe
