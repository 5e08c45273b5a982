#pragma once

#include "engine/query/query.hpp"
#include "engine/search/ranking.hpp"
#include "tests/engine/search/model_collection.hpp"

namespace troupe {

[[nodiscard]] query random_query(const model_collection& collection, dice& random, int depth = 2);

/// Has no `after`, which is best taken from a hit.
[[nodiscard]] ranking random_ranking(const model_collection& collection, dice& random);

}  // namespace troupe
