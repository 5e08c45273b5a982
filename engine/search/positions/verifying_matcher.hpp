#pragma once

#include <algorithm>

#include "engine/search/checking_matcher.hpp"
#include "engine/search/set_matchers.hpp"

namespace troupe {

/// Reads positions in each of another matcher's documents, which it borrows.
class verifying_matcher : public checking_matcher {
public:
  std::size_t score(doc_batch docs, batch_place* places, float* scores) final {
    candidate_batch found{docs};
    found.keep_matches(candidates_);
    match(found, scores);
    std::copy_n(found.origins.begin(), found.size, places);
    return found.size;
  }

  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) final {
    if (best_score() < least) {
      range.from = range.to;
      return 0;
    }
    candidate_batch found;
    found.size = candidates_.next(range, found.docs.data());
    match(found, scores);
    std::copy_n(found.docs.begin(), found.size, docs);
    return found.size;
  }

protected:
  verifying_matcher(matcher& candidates, std::uint64_t check_nanoseconds, float best_score) noexcept
      : checking_matcher(candidates.traits(), check_nanoseconds, best_score),
        candidates_(candidates) {}

  /// Keeps the matches, and writes their scores.
  virtual void match(candidate_batch& found, float* scores) = 0;

private:
  matcher& candidates_;
};

}  // namespace troupe
