#pragma once

#include <span>

#include "engine/index/view.hpp"
#include "engine/search/matcher.hpp"
#include "engine/search/ranking.hpp"

namespace troupe {

/// Counts and ranks the matches of a view. `matchers` has one for each segment, or null.
[[nodiscard]] ranked_hits collect(const view& documents, std::span<matcher* const> matchers,
                                  const ranking& order, pacer& pace);

}  // namespace troupe
