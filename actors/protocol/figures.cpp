#include "actors/protocol/figures.hpp"

#include <caf/actor_system_config.hpp>

namespace troupe {

void add_figures_messages(caf::actor_system_config& config) {
  config.add_message_type<wire<schema::FiguresRequest>>("FiguresRequest");
  config.add_message_type<wire<schema::NodeFigures>>("NodeFigures");
}

}  // namespace troupe
