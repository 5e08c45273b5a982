#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/aggregate/aggregation.hpp"
#include "engine/aggregate/terms/order.hpp"
#include "engine/aggregate/terms/term_selection.hpp"
#include "engine/aggregate/value_kind.hpp"

// What a collector and the merger say to each other about one owner:
//
//   answer := (is a refinement) (sum of all counts, or 0 in a refinement)
//             (bound on the count of any unsent term, or -1 if it is as before) (how many) bucket*
//   bucket := key (count, or 0 if that was sent before) (whether its sub-aggregations follow)
//   demand := (send all terms with this count or more, unless 0) (send the keys' sub-aggregations)
//             (how many) key*
namespace troupe::aggregate {

/// `terms`, and `multi_terms`, which is the same over tuples.
class terms_aggregation final : public aggregation {
public:
  terms_aggregation() noexcept : aggregation(shape::buckets) {}

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override;
  [[nodiscard]] std::unique_ptr<merger> make_merger(merge_scope& scope) const override;
  void check() const override { order.check(*this); }
  [[nodiscard]] bool needs_every_shard() const noexcept override { return min_doc_count == 0; }

  /// Whether the greatest counts win, whatever the sub-aggregations find.
  [[nodiscard]] bool wants_most_frequent() const noexcept {
    return order.first().by == bucket_order::basis::count && !order.first().ascending &&
           !order.has_paths();
  }

  /// One for `terms`, and more for `multi_terms`.
  std::vector<value_request> fields;
  selection_request selection;
  bucket_order order = bucket_order::by_count();
  std::size_t size = 10;
  /// If given, each shard sends so many terms once, and nothing is proven.
  std::optional<std::size_t> shard_size;
  std::int64_t min_doc_count = 1;
  std::int64_t shard_min_doc_count = 0;
  bool shows_errors = false;
};

}  // namespace troupe::aggregate
