#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"
#include "actors/protocol/metadata.hpp"

namespace troupe {
namespace {

void rebuild(const services& node, const request& in, const responder& out) {
  node.cluster.rebuild(in.boolean("force", false),
                       or_fail(out, [out](const metadata_rebuilt& result) {
                         std::string body;
                         json_writer json{body};
                         json.begin_object().key("acknowledged").boolean(true);
                         json.key("epoch").integer(static_cast<std::int64_t>(result.epoch));
                         json.key("source_node").string(result.source);
                         json.key("missing_nodes").begin_array();
                         for (const std::string& name : result.missing)
                           json.string(name);
                         json.end_array().end_object();
                         out.send(200, std::move(body));
                       }));
}

void forget_node(const services& node, const request& in, const responder& out) {
  change_builder change = change_from(in);
  change->setTarget(std::string{in.text("node")});
  change->setForgetNode();
  acknowledge(node, std::move(change), out);
}

}  // namespace

void add_membership_routes(router& routes) {
  routes.add("POST", "/_cluster/rebuild_metadata", rebuild, {"force"});
  routes.add("DELETE", "/_nodes/{node}", forget_node, {timeout_parameters});
}

}  // namespace troupe
