#pragma once

#include "engine/search/bm25.hpp"
#include "engine/search/matcher.hpp"
#include "engine/search/postings_cursor.hpp"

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

/// The documents of one term, scored by BM25.
class term_matcher final : public list_matcher {
public:
  term_matcher(const postings& list, bool has_frequencies, const bm25_scorer& scorer);

  std::size_t score(doc_batch docs, batch_place* places, float* scores) override;
  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override;
  [[nodiscard]] float best_score_in(doc_range range) override;
  [[nodiscard]] doc_range promising(doc_range range, float least) override;

private:
  bm25_scorer scorer_;
  bool has_frequencies_;
};

[[nodiscard]] matcher_traits traits_of(const postings& list) noexcept;

}  // namespace troupe
