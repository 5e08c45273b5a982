#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

#include "actors/cluster/allocation/explanation.hpp"
#include "actors/gateway/cluster_rest.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/metadata_rest.hpp"
#include "engine/base/units.hpp"

namespace troupe {
namespace {

/// Which copy to explain, from the URL or the body.
struct question {
  explicit question(const request& in) {
    for (const std::string_view name : {"index", "shard", "primary", "current_node"}) {
      if (const auto value = in.find(name))
        take(name, *value);
    }
    const json_document body = in.json_body();
    for (const json_value& each : body.root())
      take(each.key(), each.as_text());
    if ((index || shard || primary || node) && !(index && shard && primary))
      throw validation_failure("index, shard and primary must be given together");
  }

  void take(std::string_view name, std::string_view value) {
    if (name == "index")
      index = value;
    else if (name == "shard")
      shard = parse_integer(value, name);
    else if (name == "primary")
      primary = parse_boolean(value, name);
    else if (name == "current_node")
      node = value;
    else
      throw error(errors::malformed_json, "[cluster/allocation/explain] unknown field [{}]", name);
  }

  std::optional<std::string> index;
  std::optional<std::int64_t> shard;
  std::optional<bool> primary;
  std::optional<std::string> node;
};

/// Those with the most to explain come first.
listed_copy most_troubled(const std::vector<listed_copy>& copies) {
  return std::ranges::max(copies, {}, [](const listed_copy& copy) {
    return std::pair{copy.phase, copy.is_primary};
  });
}

listed_copy choose_copy(const cluster_state& state, const question& asked) {
  if (!asked.index) {
    const std::vector<listed_copy> copies = list_copies(state, state.indices());
    if (copies.empty() || most_troubled(copies).phase != copy_phase::unassigned)
      throw error(errors::illegal_argument,
                  "There are no unassigned shards in this cluster. To have another explained, name "
                  "it with [index], [shard] and [primary].");
    return most_troubled(copies);
  }
  const index_ptr index = state.find(*asked.index);
  if (!index)
    throw no_such_index(*asked.index);
  if (*asked.shard < 0 || *asked.shard >= index->routing.shards)
    throw error({"shard_not_found_exception", 404}, "index [{}] has no shard [{}]", index->name,
                *asked.shard);
  auto copies = list_copies(state, *index, static_cast<std::uint32_t>(*asked.shard));
  std::erase_if(copies, [&](const listed_copy& copy) {
    const bool is_there =
        copy.node != nullptr && (copy.node->id == asked.node || copy.node->name == asked.node);
    return copy.is_primary != asked.primary || (asked.node && !is_there);
  });
  if (copies.empty())
    throw error(errors::illegal_argument, "shard [{}][{}] has no {}{}", index->name, *asked.shard,
                *asked.primary ? "primary" : "replica",
                asked.node ? fmt::format(" on node [{}]", *asked.node) : "");
  return most_troubled(copies);
}

void write_decision(json_writer& out, const node_decision& each) {
  out.begin_object().key("node_id").string(each.node->id).key("node_name").string(each.node->name);
  out.key("transport_address").string(each.node->transport_address);
  out.key("node_decision").string(each.decision).key("explanation").string(each.reason);
  if (!each.rule.empty()) {
    out.key("deciders").begin_array().begin_object().key("decider").string(each.rule);
    out.key("decision").string(each.decision == "no" ? "NO" : "THROTTLE");
    out.key("explanation").string(each.reason).end_object().end_array();
  }
  out.end_object();
}

void explain_allocation(const services& node, const request& in, const responder& out) {
  // Every node's decision is always explained.
  std::ignore = in.boolean("include_yes_decisions", false);
  const state_ptr state = node.cluster.state();
  const listed_copy copy = choose_copy(*state, question{in});
  const placement_explanation found = explain_placement(*state, copy);
  std::string body;
  json_writer json{body};
  json.begin_object().key("index").string(copy.index->name).key("shard").integer(copy.shard);
  json.key("primary").boolean(copy.is_primary);
  json.key("current_state").string(absl::AsciiStrToLower(std::string{copy.phase_name()}));
  json.key("explanation").string(found.summary);
  if (copy.node == nullptr) {
    write_unassigned_info(json, copy);
    json.key("can_allocate").string(found.decision);
    json.key("allocate_explanation").string(found.summary);
  } else {
    write_member(json.key("current_node").begin_object().key("id").string(copy.node->id),
                 *copy.node);
    json.end_object().key("can_remain_on_current_node").string(found.decision);
  }
  json.key("node_allocation_decisions").begin_array();
  for (const node_decision& each : found.nodes)
    write_decision(json, each);
  json.end_array().end_object();
  out.send(200, std::move(body));
}

}  // namespace

void add_explain_allocation_routes(router& routes) {
  routes.add("GET POST", "/_cluster/allocation/explain", explain_allocation,
             {timeout_parameters, "index shard primary current_node include_yes_decisions"});
}

}  // namespace troupe
