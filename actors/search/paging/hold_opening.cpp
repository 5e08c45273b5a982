#include "actors/search/paging/hold_opening.hpp"

#include <caf/send.hpp>
#include <utility>
#include <vector>

#include "actors/runtime/actor.hpp"
#include "actors/search/paging/hold_id.hpp"
#include "actors/search/shard_table.hpp"

namespace troupe {

hold_opening::hold_opening(search_plan& plan, const shard_table& shards, const node_context& node)
    : plan_(plan), shards_(shards), node_(node), owns_hold_(plan.hold && plan.hold->opens()) {
  if (owns_hold_)
    plan.hold->token = node.random_uuid();
}

std::string hold_opening::hand_over() {
  if (!owns_hold_)
    return plan_.hold && !plan_.group ? plan_.hold->id : "";
  // A shard that is overdue stays in, so that its hits come late or fail, and are not just lost.
  std::vector<held_copy> copies;
  for (std::uint32_t slot = 0; slot < plan_.scope->shards.size(); ++slot)
    if (shards_.state(slot) == shard_state::ready || shards_.state(slot) == shard_state::overdue)
      copies.push_back({slot, shards_.node_of(slot)});
  std::string id = write_hold_id(plan_, copies, node_.wall_millis());
  owns_hold_ = false;
  return id;
}

void hold_opening::abandon() noexcept {
  if (!std::exchange(owns_hold_, false))
    return;
  run_logged([this] {
    message_builder<schema::HoldsRequest> request;
    request->initContext().setOwner(shards_.owner());
    request->setKind(plan_.hold->kind);
    request->setToken(as_data(plan_.hold->token));
    request->setAction(schema::HoldsRequest::Action::RELEASE);
    const wire<schema::HoldsRequest> release = std::move(request).finish();
    for (const search_scope::node& node : plan_.scope->nodes)
      caf::anon_send(node.reader, release);
  });
}

}  // namespace troupe
