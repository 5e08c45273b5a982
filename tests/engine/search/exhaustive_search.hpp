#pragma once

#include <optional>
#include <vector>

#include "engine/query/query.hpp"
#include "engine/search/ranking.hpp"
#include "tests/engine/search/model_collection.hpp"

// The slow, obvious twin of `searcher`: it reads no segment and scores every document.
namespace troupe {

/// The score of each document, or nothing where it does not match.
using all_scores = std::vector<std::optional<float>>;

[[nodiscard]] all_scores score_everything(const std::vector<model_document>& documents,
                                          const query& wanted, float outer_boost = 1);

/// Counts all matches, whatever `order.count_up_to`.
[[nodiscard]] ranked_hits rank_everything(const std::vector<model_document>& documents,
                                          const all_scores& scores, const ranking& order);

}  // namespace troupe
