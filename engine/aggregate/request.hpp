#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/aggregate/aggregation.hpp"

namespace troupe::aggregate {

/// A search's tree of aggregations. Immutable, and any thread may read it.
struct request {
  static constexpr std::size_t max_depth = 64;
  /// Pipelines count too.
  static constexpr std::size_t max_aggregations = 4096;

  std::vector<std::unique_ptr<aggregation>> top;
  /// Those at the top, in the order in which to run them.
  std::vector<std::shared_ptr<const pipeline>> pipelines;
  /// By `aggregation::place`. A parent comes before its children.
  std::vector<const aggregation*> all;
};

/// Whether `node` or anything below it needs scores.
[[nodiscard]] bool tree_needs_scores(const aggregation& node) noexcept;

}  // namespace troupe::aggregate
