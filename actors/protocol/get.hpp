#pragma once

#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>

#include "actors/runtime/wire.hpp"
#include "schema/get.capnp.h"

namespace troupe {

/// Is spawned for one request, on the node that holds the copies.
using getter_actor = caf::typed_actor<
    // Reads each document once its copy is sure to have every write that was acknowledged before
    // the request came. Each succeeds or fails alone.
    caf::replies_to<wire<schema::GetRequest>>::with<wire<schema::GetResult>>>;

}  // namespace troupe
