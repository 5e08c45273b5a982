#pragma once

#include "actors/search/search_service.hpp"

namespace troupe {

/// Completes `call.hold`, from the request's `pit` if it has one and by the `cluster` settings.
/// Throws a 400 for an id or a keep-alive that is invalid, or a point in time beside what it rules
/// out.
void settle_hold(search_call& call, const settings& cluster);

}  // namespace troupe
