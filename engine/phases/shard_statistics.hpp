#pragma once

#include "engine/base/message.hpp"
#include "engine/search/statistics.hpp"
#include "schema/search.capnp.h"

namespace troupe {

[[nodiscard]] message<schema::Statistics> to_message(const statistics& numbers);

/// Adds one shard's statistics to those of others.
void add_statistics(statistics& sum, schema::Statistics::Reader shard);

}  // namespace troupe
