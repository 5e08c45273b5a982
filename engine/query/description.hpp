#pragma once

#include <string>

#include "engine/query/query.hpp"

// A query in Lucene's notation, as explanations and `_validate/query` show it.
namespace troupe {

[[nodiscard]] std::string describe(const query& wanted);

// Each of these stands beside the parser of its query.
[[nodiscard]] std::string describe(const distance_feature_query& node);
[[nodiscard]] std::string describe(const function_score_query& node);
[[nodiscard]] std::string describe(const geo_query& node);
[[nodiscard]] std::string describe(const intervals_query& node);
[[nodiscard]] std::string describe(const more_like_this_query& node);
[[nodiscard]] std::string describe(const range_relation_query& node);

}  // namespace troupe
