#pragma once

#include <caf/actor_system_config.hpp>
#include <caf/typed_event_based_actor.hpp>
#include <functional>
#include <string>

#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"

namespace troupe {

/// Any type that has text will do.
using note = wire<schema::ShardId>;
using note_actor = caf::typed_actor<caf::replies_to<note>::with<note>>;

inline void add_note_messages(caf::actor_system_config& config) {
  add_link_messages(config);
  config.add_message_type<note>("note");
}

inline note make_note(const std::string& text) {
  message_builder<schema::ShardId> builder{text.size() + 64};
  builder->setIndexUuid(text);
  return std::move(builder).finish();
}

inline std::string text_of(const note& value) {
  return std::string{as_view(value->getIndexUuid())};
}

inline note_actor spawn_note_taker(caf::actor_system& system,
                                   std::function<void(note&, const reply<note>&)> handle) {
  return system.spawn([handle](note_actor::pointer self) -> note_actor::behavior_type {
    prepare_actor(self);
    return {on_request<note, note>(self, handle)};
  });
}

}  // namespace troupe
