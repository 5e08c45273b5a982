#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "engine/aggregate/aggregation.hpp"
#include "engine/base/json.hpp"

// What the readers of the types share. To add a type, declare its reader below and name it in
// `request.cpp`.
namespace troupe {
struct document_reference;
}

namespace troupe::aggregate {

/// One aggregation of a request, before it is read.
struct definition {
  /// Checks a query as far as is possible without a mapping, and notes what it looks up.
  void check_query(const json_value& clause) const;
  /// Throws the 400 for an option that the type does not have, or for a script.
  [[noreturn]] void refuse(const json_value& option) const;

  std::string_view name;
  /// The value under the type's name, which is its `key()`.
  const json_value& body;
  std::vector<document_reference>& references;
};

using type_reader = std::unique_ptr<aggregation> (*)(const definition&);

[[nodiscard]] std::unique_ptr<aggregation> read_min(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_max(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_sum(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_avg(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_value_count(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_stats(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_extended_stats(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_weighted_avg(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_cardinality(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_percentiles(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_percentile_ranks(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_median_absolute_deviation(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_geo_bounds(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_geo_centroid(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_terms(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_multi_terms(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_rare_terms(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_significant_terms(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_significant_text(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_sampler(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_histogram(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_date_histogram(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_auto_date_histogram(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_variable_width_histogram(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_range(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_date_range(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_ip_range(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_geo_distance(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_filter(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_filters(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_adjacency_matrix(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_missing(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_global(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_nested(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_reverse_nested(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_composite(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_geohash_grid(const definition& given);
[[nodiscard]] std::unique_ptr<aggregation> read_geotile_grid(const definition& given);

}  // namespace troupe::aggregate
