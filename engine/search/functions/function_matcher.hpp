#pragma once

#include "engine/search/functions/score_factor.hpp"
#include "engine/search/set_matchers.hpp"

namespace troupe {

/// The matches of a query, with scores that functions change. The bounds of columns give a bound of
/// the factor in each zone and block, and so the score that the query must reach there.
class function_matcher final : public forwarding_matcher {
public:
  /// `is_flat` says that the query's own scores hardly order its matches. Borrows the query.
  function_matcher(matcher& query, score_factor factor, bool is_flat);

  std::size_t score(doc_batch docs, batch_place* places, float* scores) override;
  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override;
  [[nodiscard]] float best_score_in(doc_range range) override;
  [[nodiscard]] doc_range promising(doc_range range, float least) override;
  void rank(doc_range range, hit_sink& sink, pacer& pace) override;

private:
  class query_sink;

  [[nodiscard]] bool may_reach(doc_range run, float least) const noexcept;
  [[nodiscard]] float query_score_for(float least, double factor) const noexcept;
  void rank_best_runs_first(doc_range range, hit_sink& sink, pacer& pace);
  void rank_by_buckets(const field_reader& field, doc_range range, hit_sink& sink, pacer& pace);

  matcher& query_;
  score_factor factor_;
  double best_factor_;
  bool is_flat_;
  /// The shortest runs of documents that have enough matches to be worth a bound: blocks, zones or,
  /// if it is `no_doc`, only the whole segment.
  doc_id run_size_;
};

}  // namespace troupe
