#pragma once

#include "engine/search/matcher.hpp"
#include "engine/search/postings_cursor.hpp"
#include "engine/search/term_scorer.hpp"

namespace troupe {

/// The documents of one list, all with one score.
class list_matcher : public matcher {
public:
  list_matcher(const postings& list, float score);

  std::size_t next(doc_range& range, doc_id* docs) final;
  std::size_t select(doc_batch docs, batch_place* places) final;
  void fill(doc_range window, std::uint64_t* bits) final;
  std::uint64_t count(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                      pacer& pace) final;

protected:
  [[nodiscard]] postings_cursor& cursor() noexcept { return cursor_; }

private:
  postings_cursor cursor_;
};

/// The documents of one term, scored by their frequencies and lengths.
class term_matcher final : public list_matcher {
public:
  term_matcher(const postings& list, bool has_frequencies, const term_scorer& scorer);

  std::size_t score(doc_batch docs, batch_place* places, float* scores) override;
  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override;
  [[nodiscard]] float best_score_in(doc_range range) override;
  [[nodiscard]] doc_range promising(doc_range range, float least) override;

  /// As `select`, with the term's frequency in each match.
  std::size_t frequencies(doc_batch docs, batch_place* places, std::uint32_t* found);

private:
  /// As `select`, with the ranks that `frequency_at` needs.
  std::size_t find(doc_batch docs, batch_place* places, std::uint32_t* ranks);
  [[nodiscard]] std::uint32_t frequency_at(std::uint32_t rank) noexcept {
    return has_frequencies_ ? cursor().list().frequency(rank) : 1;
  }

  term_scorer scorer_;
  bool has_frequencies_;
};

[[nodiscard]] matcher_traits traits_of(const postings& list) noexcept;

}  // namespace troupe
