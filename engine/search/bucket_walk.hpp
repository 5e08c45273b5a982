#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>

#include "engine/index/format/field_reader.hpp"
#include "engine/search/matcher.hpp"

namespace troupe {

/// What a search for the best values of a field tells `walk_buckets`. A lower rank is better.
struct bucket_guide {
  /// The best rank of a document whose values lie within the bounds, or that has none if they are
  /// empty.
  absl::FunctionRef<std::int64_t(const value_bounds&)> best_rank;
  absl::FunctionRef<bool(std::int64_t)> is_wanted;
  absl::FunctionRef<void(doc_batch)> visit;
};

/// Whether a query has so many of the field's documents that it pays to find them by their values.
[[nodiscard]] bool pays_to_walk_buckets(const field_reader& field, const matcher& query) noexcept;

/// Visits a segment's documents by the field's number index, each once and the most promising
/// first, until no more are wanted. So it finds the nearest points however they are scattered.
void walk_buckets(const field_reader& field, const bucket_guide& guide, pacer& pace);

}  // namespace troupe
