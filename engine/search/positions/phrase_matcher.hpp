#pragma once

#include <cstdint>
#include <vector>

#include "engine/search/matcher.hpp"
#include "engine/search/postings_cursor.hpp"
#include "engine/search/term_scorer.hpp"

namespace troupe {

struct phrase_part {
  postings list;
  /// The term's position in the phrase.
  std::uint32_t offset;
};

/// An exact phrase of single terms. It intersects the terms' documents a batch at a time, and reads
/// positions only for those that are left. A phrase occurs no more often than any of its terms, so
/// their frequencies bound its score.
class phrase_matcher final : public matcher {
public:
  /// `parts` are ordered from the rarest term to the commonest.
  phrase_matcher(const std::vector<phrase_part>& parts, const term_scorer& scorer);

  std::size_t next(doc_range& range, doc_id* docs) override;
  std::size_t select(doc_batch docs, batch_place* places) override;
  std::size_t score(doc_batch docs, batch_place* places, float* scores) override;
  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override;
  [[nodiscard]] float best_score_in(doc_range range) override;
  [[nodiscard]] doc_range promising(doc_range range, float least) override;

private:
  struct term {
    explicit term(const phrase_part& part) noexcept : cursor(part.list), offset(part.offset) {}

    postings_cursor cursor;
    std::uint32_t offset;
    /// By the candidate's first place. Unused if the list has a bitmap.
    block_array<std::uint32_t> ranks;
  };

  /// A position at which the phrase may begin.
  struct start {
    std::uint32_t position;
    std::uint32_t candidate;
  };

  /// Keeps those of `docs` that hold the phrase, and leaves their first places in `origins_` and
  /// the phrase's frequencies in `frequencies_`. Those of the first `known` terms are in `ranks`.
  std::size_t match(doc_id* docs, std::size_t count, std::size_t known);
  std::size_t intersect(doc_id* docs, std::size_t count, std::size_t known);
  [[nodiscard]] position_list positions(const term& of, const doc_id* docs,
                                        std::size_t candidate) const noexcept;
  std::size_t list_starts(const doc_id* docs, std::size_t count);
  std::size_t keep_starts(const term& next, const doc_id* docs, std::size_t start_count);
  std::size_t select_into(doc_batch docs, doc_id* kept, batch_place* places);
  void write_scores(const doc_id* docs, std::size_t count, float* scores) const noexcept;

  std::vector<term> terms_;
  term_scorer scorer_;
  block_array<batch_place> origins_;
  block_array<std::uint32_t> frequencies_;
  std::vector<start> starts_;
};

}  // namespace troupe
