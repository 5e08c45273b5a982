#pragma once

#include "actors/protocol/search.hpp"
#include "actors/runtime/node_context.hpp"

// Each of these actors first runs when it gets its request, on the sender's loop, and then quits.
namespace troupe {

[[nodiscard]] coordinator_actor spawn_coordinator(const node_context& node);
[[nodiscard]] search_actor spawn_planner(const node_context& node);
/// A coordinator if the plan knows its shards and has its documents, and else a planner.
[[nodiscard]] search_actor spawn_search(const node_context& node, const search_plan& plan);
[[nodiscard]] fetch_collector_actor spawn_fetch_collector(const node_context& node);
[[nodiscard]] batch_actor spawn_batch(const node_context& node);

}  // namespace troupe
