#include "engine/search/term_matcher.hpp"

#include <algorithm>

namespace troupe {

matcher_traits traits_of(const postings& list) noexcept {
  const doc_id end = list.last_doc(list.block_count() - 1) + 1;
  // A bitmap is counted by the word, and its term is too common to be scored in full.
  const std::uint64_t work = list.bitmap() != nullptr ? end / 32 : 2 * list.doc_count();
  return {{0, end}, list.doc_count(), work, matcher_traits::counting::far_cheaper, list.bitmap()};
}

list_matcher::list_matcher(const postings& list, float score)
    : matcher(traits_of(list), score), cursor_(list) {}

std::size_t list_matcher::next(doc_range& range, doc_id* docs) {
  const doc_batch found = cursor_.docs(cursor_.next(range));
  std::copy(found.begin(), found.end(), docs);
  return found.size();
}

std::size_t list_matcher::select(doc_batch docs, batch_place* places) {
  block_array<std::uint32_t> ranks;
  return cursor_.probe(docs, places, ranks.data());
}

void list_matcher::fill(doc_range window, std::uint64_t* bits) {
  if (const std::uint64_t* bitmap = traits().bitmap)
    return kernels::unite({bits, window.size() / 64}, bitmap + window.from / 64);
  for (doc_range range = window; !range.empty();)
    for (const doc_id doc : cursor_.docs(cursor_.next(range)))
      set_bit(bits, doc - window.from);
}

std::uint64_t list_matcher::count(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                                  pacer& pace) {
  if (hidden == nullptr && range.covers(traits().span))
    return traits().matches;
  return matcher::count(range, hidden, enough, pace);
}

term_matcher::term_matcher(const postings& list, bool has_frequencies, const term_scorer& scorer)
    : list_matcher(list, scorer.best_score(list)),
      scorer_(scorer),
      has_frequencies_(has_frequencies) {}

inline std::size_t term_matcher::find(doc_batch docs, batch_place* places, std::uint32_t* ranks) {
  const postings& list = cursor().list();
  const std::size_t count = cursor().probe(docs, places, ranks);
  if (has_frequencies_ && list.bitmap() != nullptr)
    for (std::size_t i = 0; i < count; ++i)
      ranks[i] = list.rank_in_bitmap(docs[places[i]]);
  return count;
}

std::size_t term_matcher::frequencies(doc_batch docs, batch_place* places, std::uint32_t* found) {
  const std::size_t count = find(docs, places, found);
  for (std::size_t i = 0; i < count; ++i)
    found[i] = frequency_at(found[i]);
  return count;
}

std::size_t term_matcher::score(doc_batch docs, batch_place* places, float* scores) {
  block_array<std::uint32_t> ranks;
  const std::size_t count = find(docs, places, ranks.data());
  scorer_.score(
      count, [&](std::size_t i) { return docs[places[i]]; },
      [&](std::size_t i) { return frequency_at(ranks[i]); }, scores);
  return count;
}

std::size_t term_matcher::next_scored(doc_range& range, float least, doc_id* docs, float* scores) {
  if (scorer_.curve().is != score_curve::shape::root) [[likely]] {
    const std::size_t count = scorer_.next_strong(cursor(), range, least, docs, scores, nullptr);
    scorer_.curve().apply(count, scores);
    return count;
  }
  // The impact does not fix the low bits of a classic score.
  block_array<std::uint32_t> ranks;
  const std::size_t count = scorer_.next_strong(cursor(), range, least, docs, scores, ranks.data());
  scorer_.score(
      count, [docs](std::size_t i) { return docs[i]; },
      [&](std::size_t i) { return frequency_at(ranks[i]); }, scores);
  return count;
}

float term_matcher::best_score_in(doc_range range) {
  return scorer_.best_score_in(cursor(), range, best_score());
}

doc_range term_matcher::promising(doc_range range, float least) {
  return scorer_.promising(cursor(), range, least);
}

}  // namespace troupe
