#pragma once

#include "engine/query/query.hpp"
#include "engine/search/term_lookup.hpp"

namespace troupe {

/// Replaces each `blended_query` with its terms, which borrow a document frequency from each other.
/// That is settled by the view's own statistics, and global ones are the sums of what it gives.
void blend(query& wanted, term_lookup& terms);

}  // namespace troupe
