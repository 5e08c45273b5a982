#pragma once

#include <cmath>
#include <tuple>

#include "engine/search/explanation.hpp"
#include "engine/search/searcher.hpp"

namespace troupe {

/// A score function cannot throw for a document that may yet be left out, so it scores infinity.
/// Once that document is a hit, explaining it throws the function's error.
inline void raise_failure(const searcher& scored_by, ranked_hit hit) {
  if (std::isinf(hit.score)) [[unlikely]]
    std::ignore = scored_by.explain(hit.doc);
}

}  // namespace troupe
