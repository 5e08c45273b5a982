#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/query/query.hpp"
#include "engine/search/matcher.hpp"
#include "engine/search/term_lookup.hpp"

namespace troupe {

/// Owns the matchers of one search, which point at each other.
class matcher_pool {
public:
  template <class Matcher, class... Arguments>
  Matcher* make(Arguments&&... arguments) {
    auto made = std::make_unique<Matcher>(std::forward<Arguments>(arguments)...);
    Matcher* pointer = made.get();
    matchers_.push_back(std::move(made));
    return pointer;
  }

private:
  std::vector<std::unique_ptr<matcher>> matchers_;
};

/// Chooses how one segment of a view answers a query that is expanded, blended and rewritten. A
/// boost of zero makes every score zero, so it also stands for a clause that only filters.
class segment_planner {
public:
  segment_planner(const view& documents, std::size_t index, term_lookup& terms,
                  matcher_pool& pool) noexcept
      : segment_(documents.segments()[index]), index_(index), terms_(terms), pool_(pool) {}

  /// Null if nothing can match. The matcher borrows `wanted`.
  [[nodiscard]] matcher* plan(const query& wanted, float outer_boost = 1);

  [[nodiscard]] const live_segment& segment() const noexcept { return segment_; }
  [[nodiscard]] doc_id doc_count() const noexcept { return segment_.data().doc_count(); }
  /// The segment's place in the view.
  [[nodiscard]] std::size_t index() const noexcept { return index_; }
  [[nodiscard]] term_lookup& terms() const noexcept { return terms_; }
  [[nodiscard]] matcher_pool& pool() const noexcept { return pool_; }
  /// Null if no document of the segment has the field.
  [[nodiscard]] const field_reader* reader(const field_mapping& field) const {
    return terms_[field].reader(index_);
  }

private:
  const live_segment& segment_;
  std::size_t index_;
  term_lookup& terms_;
  matcher_pool& pool_;
};

// Each stands beside its matcher. `boost` includes the node's own.
[[nodiscard]] matcher* plan_node(segment_planner& in, const synonym_query& node, float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const combined_query& node, float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const phrase_graph_query& node, float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const pattern_query& node, float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const intervals_query& node, float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const range_relation_query& node,
                                 float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const geo_query& node, float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const distance_feature_query& node,
                                 float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const slice_query& node, float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const dis_max_query& node, float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const boosting_query& node, float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const function_score_query& node,
                                 float boost);
[[nodiscard]] matcher* plan_node(segment_planner& in, const nested_query& node, float boost);

}  // namespace troupe
