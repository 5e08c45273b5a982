#pragma once

#include <cstddef>

#include "engine/search/ranking.hpp"

namespace troupe {

/// Appends the hit at `rank` to `into`, with its group and the first `keys` of its sort values.
inline void append_hit(ranked_hits& into, const ranked_hits& from, std::size_t rank,
                       std::size_t keys) {
  const sort_value* values =
      from.sort_values.data() + rank * (from.sort_values.size() / from.hits.size());
  into.hits.push_back(from.hits[rank]);
  into.sort_values.insert(into.sort_values.end(), values, values + keys);
  if (!from.groups.empty())
    into.groups.push_back(from.groups[rank]);
}

/// Drops all but the first `count` hits.
inline void keep_first_hits(ranked_hits& ranked, std::size_t count) {
  if (ranked.hits.size() <= count)
    return;
  ranked.sort_values.resize(ranked.sort_values.size() / ranked.hits.size() * count);
  ranked.groups.resize(ranked.groups.empty() ? 0 : count);
  ranked.hits.resize(count);
}

/// All that `ranked` says besides its hits.
[[nodiscard]] inline ranked_hits without_hits(const ranked_hits& ranked) {
  ranked_hits summary;
  summary.max_score = ranked.max_score;
  summary.total = ranked.total;
  summary.stopped = ranked.stopped;
  return summary;
}

}  // namespace troupe
