#pragma once

#include <cstdint>

#include "engine/index/view.hpp"
#include "engine/query/query.hpp"

namespace troupe {

class pacer;

/// Gives the patterns of every `intervals_query` in `wanted` their terms in the view. Throws a 400
/// if there are too many. `pace` may be null.
void expand_intervals(query& wanted, const view& documents, pacer* pace);

/// About how many microseconds that takes.
[[nodiscard]] std::uint64_t interval_expansion_cost(const query& wanted, const view& documents);

}  // namespace troupe
