#include "actors/gateway/cluster_rest.hpp"

#include <algorithm>

#include "actors/cluster/node_selectors.hpp"

namespace troupe {
namespace {

void write_id(json_writer& out, const member* node) {
  if (node == nullptr)
    out.null();
  else
    out.string(node->id);
}

}  // namespace

node_counts count_nodes(const cluster_state& state) {
  const std::vector<member_ptr> nodes = present_nodes_named(state, "");
  return {std::ssize(nodes), std::ranges::count_if(nodes, &member::holds_data)};
}

std::vector<member_ptr> present_nodes_named(const cluster_state& state,
                                            std::string_view selectors) {
  std::vector<member_ptr> nodes = select_nodes(state, selectors);
  std::erase_if(nodes, [&](const member_ptr& node) { return !is_present(state, *node); });
  return nodes;
}

std::vector<index_ptr> indices_named_by(const request& in, const cluster_state& state,
                                        bool expand_hidden) {
  const resolve_options options = in.index_options(
      {.expand_closed = true, .expand_hidden = expand_hidden, .forbid_closed = false});
  std::vector<index_ptr> indices;
  for (resolved_index& found : resolve_indices(state, in.text("index"), options))
    indices.push_back(std::move(found.index));
  return indices;
}

void answer_with_figures(
    const services& node, state_ptr state, figures_wanted wanted, const responder& out,
    std::function<void(const figures_wanted&, const cluster_figures&)> answer) {
  const auto asked = std::make_shared<const figures_wanted>(std::move(wanted));
  gather_figures(node.context, node.peers, *asked,
                 or_fail(out, [state = std::move(state), asked, out,
                               answer = std::move(answer)](const cluster_figures& measured) {
                   for (const auto& [id, cause] : measured.failures)
                     out.warn(fmt::format("node [{}] did not answer: {}",
                                          state->find_member(id)->name, cause.reason()));
                   answer(*asked, measured);
                 }));
}

void write_member(json_writer& out, const member& node) {
  out.key("name").string(node.name).key("transport_address").string(node.transport_address);
  // Any node can be the allocator, which is the nearest thing to a master.
  out.key("roles").raw(node.holds_data ? R"(["data","master"])" : R"(["master"])");
  out.key("attributes").begin_object();
  if (!node.zone.empty())
    out.key("zone").string(node.zone);
  out.end_object();
}

void write_routing_members(json_writer& out, const listed_copy& copy) {
  out.key("state").string(copy.phase_name()).key("primary").boolean(copy.is_primary);
  write_id(out.key("node"), copy.node);
  write_id(out.key("relocating_node"), copy.moving_to);
}

std::string allocation_id(const shard_copy& copy) {
  return fmt::format("{}-{}", copy.node, copy.assignment);
}

void write_copy(json_writer& out, const listed_copy& copy) {
  write_routing_members(out.begin_object(), copy);
  out.key("shard").integer(copy.shard).key("index").string(copy.index->name);
  if (copy.node != nullptr && copy.copy != nullptr)
    out.key("allocation_id")
        .begin_object()
        .key("id")
        .string(allocation_id(*copy.copy))
        .end_object();
  write_unassigned_info(out, copy);
  out.end_object();
}

void write_unassigned_info(json_writer& out, const listed_copy& copy) {
  if (copy.phase != copy_phase::unassigned)
    return;
  out.key("unassigned_info").begin_object().key("reason").string(copy.unassigned_reason());
  if (copy.copy != nullptr && !copy.copy->failure.empty()) {
    out.key("failed_attempts").integer(copy.copy->failures);
    out.key("details").string(copy.copy->failure);
  }
  out.key("delayed").boolean(copy.copy != nullptr && copy.copy->state == copy_state::absent);
  out.end_object();
}

}  // namespace troupe
