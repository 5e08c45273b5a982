#pragma once

#include "engine/query/query.hpp"
#include "engine/search/planner.hpp"
#include "engine/search/positions/phrase_planner.hpp"

// A phrase that can be read in several ways. Its frequency is the number of places where some
// reading begins, and its idf the sum of all its terms', as for Lucene's spans.
namespace troupe {

/// One for each distinct term that the view has.
[[nodiscard]] doc_frequency_list doc_frequencies_of(const phrase_graph_query& node,
                                                    term_lookup& terms);

/// Its scores are the phrase's frequencies, and it must not be asked to prune.
[[nodiscard]] matcher* plan_graph_frequencies(segment_planner& in, const phrase_graph_query& node);

}  // namespace troupe
