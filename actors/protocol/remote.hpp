#pragma once

#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>

#include "actors/runtime/wire.hpp"
#include "schema/remote.capnp.h"

namespace troupe {

/// Is spawned for one request from another cluster, which can reach only this and readers.
using guide_actor = caf::typed_actor<
    // Resolves an index expression to shards, their copies and the addresses of their nodes. Fails
    // as a search would if an index is missing, closed or blocked.
    caf::replies_to<wire<schema::LocateRequest>>::with<wire<schema::LocateResult>>>;

}  // namespace troupe
