#pragma once

#include <caf/actor_system.hpp>

#include "actors/runtime/actor.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

/// Spawns a `Handle` that calls `handle(Request&, const reply<Answer>&)` for its first request and
/// quits. The answer may follow later. It takes work off the thread that routes a link's messages.
template <class Handle, class Request, class Handler>
[[nodiscard]] Handle spawn_for_one_request(const node_context& node, Handler handle) {
  using answer = answer_to<Handle, Request>;
  return node.system.spawn<caf::lazy_init + caf::hidden>(
      [handle](typename Handle::pointer self) -> typename Handle::behavior_type {
        prepare_actor(self);
        return {on_request<Request, answer>(
            self, [self, handle](Request& asked, const reply<answer>& out) {
              self->quit();
              handle(asked, out);
            })};
      });
}

}  // namespace troupe
