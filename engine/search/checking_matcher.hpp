#pragma once

#include "engine/search/matcher.hpp"

namespace troupe {

/// A matcher that learns whether a document matches by scoring it. A subclass implements `score`
/// and `next_scored`.
class checking_matcher : public matcher {
public:
  std::size_t next(doc_range& range, doc_id* docs) final {
    block_array<float> scores;
    return next_scored(range, 0, docs, scores.data());
  }

  std::size_t select(doc_batch docs, batch_place* places) final {
    block_array<float> scores;
    return score(docs, places, scores.data());
  }

protected:
  /// `candidates` include all matches, and checking one takes about `check_nanoseconds`.
  checking_matcher(const matcher_traits& candidates, std::uint64_t check_nanoseconds,
                   float best_score) noexcept
      : matcher({candidates.span, candidates.matches,
                 candidates.work + candidates.matches * check_nanoseconds,
                 matcher_traits::counting::as_costly},
                best_score) {}
};

}  // namespace troupe
