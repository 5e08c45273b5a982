#pragma once

#include "engine/query/query.hpp"

namespace troupe {

/// Simplifies compound queries as Lucene does. That flattens them, which helps pruning, and it
/// decides where sums are rounded, so the low bits of scores depend on it.
[[nodiscard]] query rewrite(query original);

}  // namespace troupe
