#pragma once

#include <cstdint>
#include <vector>

#include "engine/search/checking_matcher.hpp"
#include "engine/search/positions/phrase_counter.hpp"
#include "engine/search/positions/term_group.hpp"
#include "engine/search/term_scorer.hpp"

namespace troupe {

/// A phrase with slop, or with alternatives at a position. It intersects documents a batch at a
/// time. Then each position of the rarest slot must have the other slots within reach, which is
/// tested in place, rarest first. Only the few documents that pass have their positions unpacked.
class loose_phrase_matcher final : public checking_matcher {
public:
  struct lead {
    /// The documents of the rarest slot.
    matcher& documents;
    /// Whether its scores bound the phrase's impacts.
    bool bounds_impacts;
  };

  /// `slots` are in the phrase's order, and `rarest_first` lists their indices.
  loose_phrase_matcher(lead rarest, std::vector<term_group> slots,
                       std::vector<std::size_t> rarest_first, phrase_counter counter,
                       const term_scorer& scorer);

  std::size_t score(doc_batch docs, batch_place* places, float* scores) override;
  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override;
  [[nodiscard]] float best_score_in(doc_range range) override;
  [[nodiscard]] doc_range promising(doc_range range, float least) override;

private:
  /// Where the phrase would begin, judging by one position of the rarest slot.
  struct start {
    std::int64_t position;
    batch_place origin;
  };

  /// Keeps the matches, and writes their scores.
  void match(candidate_batch& found, bool has_rarest, float* scores);
  void list_starts(const candidate_batch& found);
  void keep_starts(std::size_t slot, candidate_batch& found);
  void count_phrases(candidate_batch& found, float* scores);

  lead lead_;
  std::vector<term_group> slots_;
  std::vector<std::size_t> rarest_first_;
  phrase_counter counter_;
  term_scorer scorer_;
  std::vector<start> starts_;
};

}  // namespace troupe
