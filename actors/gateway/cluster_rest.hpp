#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "actors/cluster/allocation/listing.hpp"
#include "actors/gateway/responder.hpp"
#include "actors/gateway/services.hpp"
#include "actors/jobs/figures.hpp"
#include "engine/base/json_writer.hpp"

// What the endpoints that describe nodes and placement share.
namespace troupe {

struct node_counts {
  std::int64_t all = 0;
  std::int64_t with_data = 0;
};

/// Of those that are present.
[[nodiscard]] node_counts count_nodes(const cluster_state& state);
/// Those of `select_nodes` that are present.
[[nodiscard]] std::vector<member_ptr> present_nodes_named(const cluster_state& state,
                                                          std::string_view selectors);

/// The indices that the request names. By default they may be closed or hidden.
[[nodiscard]] std::vector<index_ptr> indices_named_by(const request& in, const cluster_state& state,
                                                      bool expand_hidden = true);

/// Gathers figures and hands them to `answer`, with a warning to the client for each node that did
/// not supply them. `state` is what `wanted` points into.
void answer_with_figures(const services& node, state_ptr state, figures_wanted wanted,
                         const responder& out,
                         std::function<void(const figures_wanted&, const cluster_figures&)> answer);

/// Removes the first rows, as far as they agree in `field`, and returns them.
template <class Row, class Field>
std::span<const Row> take_alike(std::span<const Row>& rows, Field field) {
  const auto differs = [&](const Row& row) { return row.*field != rows.front().*field; };
  const auto alike = rows.first(std::ranges::find_if(rows, differs) - rows.begin());
  rows = rows.subspan(alike.size());
  return alike;
}

/// Writes `name`, `transport_address`, `roles` and `attributes`.
void write_member(json_writer& out, const member& node);
/// Writes `state`, `primary`, `node` and `relocating_node`.
void write_routing_members(json_writer& out, const listed_copy& copy);
[[nodiscard]] std::string allocation_id(const shard_copy& copy);

/// Writes a copy as an element of a routing table.
void write_copy(json_writer& out, const listed_copy& copy);

/// Writes `unassigned_info`, if the copy is unassigned.
void write_unassigned_info(json_writer& out, const listed_copy& copy);

}  // namespace troupe
