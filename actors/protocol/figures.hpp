#pragma once

#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>

#include "actors/runtime/wire.hpp"
#include "schema/figures.capnp.h"

namespace troupe {

/// Measures a node for the endpoints that describe the whole cluster.
using figures_actor = caf::typed_actor<
    // Answers at once, and quits.
    caf::replies_to<wire<schema::FiguresRequest>>::with<wire<schema::NodeFigures>>>;

void add_figures_messages(caf::actor_system_config& config);

}  // namespace troupe
