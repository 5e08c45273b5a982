#include "engine/search/positions/phrase_matcher.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "engine/search/term_matcher.hpp"

namespace troupe {
namespace {

/// For each width, a word with the lowest bit of every number set.
constexpr auto lowest_bits = [] {
  std::array<std::uint64_t, 32> all{};
  for (unsigned bits = 1; bits < all.size(); ++bits)
    for (unsigned bit = 0; bit < 64; bit += bits)
      all[bits] |= std::uint64_t{1} << bit;
  return all;
}();

bool holds(const position_list& list, std::uint64_t position) noexcept {
  const unsigned bits = list.block.bits;
  if (bits > 0 && std::uint64_t{list.size} * bits <= bits_per_read) [[likely]] {
    // Compares all positions at once: subtracting one borrows only from a number that is zero.
    const std::uint64_t ones = lowest_bits[bits];
    const std::uint64_t different = list.block.from(list.first) ^ ones * position;
    const std::uint64_t equal = (different - ones) & ~different & ones << (bits - 1);
    const std::uint64_t in_list = (std::uint64_t{1} << list.size * bits) - 1;
    return (position >> bits == 0 ? equal & in_list : 0) != 0;
  }
  std::size_t low = 0;
  for (std::size_t size = list.size; size > 1; size -= size / 2)
    low += list[low + size / 2] <= position ? size / 2 : 0;
  return list[low] == position;
}

matcher_traits traits_of(const std::vector<phrase_part>& parts) noexcept {
  const postings& rarest = parts.front().list;
  return {traits_of(rarest).span, rarest.doc_count(), rarest.doc_count() * 4 * parts.size(),
          matcher_traits::counting::as_costly, nullptr};
}

float best_score_of(const std::vector<phrase_part>& parts, const term_scorer& scorer) noexcept {
  float best = std::numeric_limits<float>::infinity();
  for (const phrase_part& part : parts)
    best = std::min(best, scorer.best_score(part.list));
  return best;
}

}  // namespace

phrase_matcher::phrase_matcher(const std::vector<phrase_part>& parts, const term_scorer& scorer)
    : matcher(traits_of(parts), best_score_of(parts, scorer)),
      terms_(parts.begin(), parts.end()),
      scorer_(scorer) {}

std::size_t phrase_matcher::intersect(doc_id* docs, std::size_t count, std::size_t known) {
  std::iota(origins_.begin(), origins_.begin() + block_size, batch_place{0});
  block_array<batch_place> places;
  block_array<std::uint32_t> ranks;
  for (term& each : std::span{terms_}.subspan(known)) {
    count = each.cursor.probe({docs, count}, places.data(), ranks.data());
    keep_places(docs, places.data(), count);
    keep_places(origins_.data(), places.data(), count);
    if (each.cursor.list().bitmap() == nullptr)
      for (std::size_t i = 0; i < count; ++i)
        each.ranks[origins_[i]] = ranks[i];
  }
  return count;
}

position_list phrase_matcher::positions(const term& of, const doc_id* docs,
                                        std::size_t candidate) const noexcept {
  const postings& list = of.cursor.list();
  const position_list found =
      list.positions(list.bitmap() != nullptr ? list.rank_in_bitmap(docs[candidate])
                                              : of.ranks[origins_[candidate]]);
  __builtin_prefetch(found.block.data + std::size_t{found.first} * found.block.bits / 8);
  return found;
}

std::size_t phrase_matcher::list_starts(const doc_id* docs, std::size_t count) {
  const term& rarest = terms_.front();
  std::array<position_list, block_size> lists;
  std::size_t most = 0;
  for (std::size_t i = 0; i < count; ++i) {
    lists[i] = positions(rarest, docs, i);
    most += lists[i].size;
  }
  starts_.resize(std::max(starts_.size(), most));
  std::size_t start_count = 0;
  for (std::uint32_t i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < lists[i].size; ++k) {
      const std::uint32_t position = lists[i][k];
      starts_[start_count] = {position - rarest.offset, i};
      start_count += position >= rarest.offset ? 1 : 0;
    }
  }
  return start_count;
}

std::size_t phrase_matcher::keep_starts(const term& next, const doc_id* docs,
                                        std::size_t start_count) {
  // Finding every list before reading any lets their memory arrive side by side.
  std::array<position_list, block_size> lists;
  const std::span starts{starts_.data(), start_count};
  for (const start each : starts)
    lists[each.candidate] = positions(next, docs, each.candidate);
  std::size_t kept = 0;
  for (const start each : starts) {
    starts[kept] = each;
    kept += holds(lists[each.candidate], std::uint64_t{each.position} + next.offset) ? 1 : 0;
  }
  return kept;
}

std::size_t phrase_matcher::match(doc_id* docs, std::size_t count, std::size_t known) {
  if (count == 0 || (count = intersect(docs, count, known)) == 0)
    return 0;
  std::size_t start_count = list_starts(docs, count);
  for (const term& next : std::span{terms_}.subspan(1))
    start_count = keep_starts(next, docs, start_count);

  count = 0;
  for (std::size_t i = 0; i < start_count; ++i) {
    const std::uint32_t candidate = starts_[i].candidate;
    if (i == 0 || candidate != starts_[i - 1].candidate) {
      docs[count] = docs[candidate];
      origins_[count] = origins_[candidate];
      frequencies_[count++] = 0;
    }
    ++frequencies_[count - 1];
  }
  return count;
}

void phrase_matcher::write_scores(const doc_id* docs, std::size_t count,
                                  float* scores) const noexcept {
  scorer_.score(
      count, [docs](std::size_t i) { return docs[i]; },
      [this](std::size_t i) { return frequencies_[i]; }, scores);
}

std::size_t phrase_matcher::next(doc_range& range, doc_id* docs) {
  term& rarest = terms_.front();
  const postings_cursor::slice part = rarest.cursor.next(range);
  std::copy_n(rarest.cursor.docs(part).begin(), part.size, docs);
  std::iota(rarest.ranks.begin(), rarest.ranks.begin() + block_size,
            static_cast<std::uint32_t>(part.block * block_size + part.first));
  return match(docs, part.size, 1);
}

std::size_t phrase_matcher::next_scored(doc_range& range, float least, doc_id* docs,
                                        float* scores) {
  term& rarest = terms_.front();
  // With no threshold yet, reading norms first would rule nothing out.
  const std::size_t count = least <= 0
                                ? next(range, docs)
                                : match(docs,
                                        scorer_.next_strong(rarest.cursor, range, least, docs,
                                                            scores, rarest.ranks.data()),
                                        1);
  write_scores(docs, count, scores);
  return count;
}

std::size_t phrase_matcher::select_into(doc_batch docs, doc_id* kept, batch_place* places) {
  std::copy(docs.begin(), docs.end(), kept);
  const std::size_t count = match(kept, docs.size(), 0);
  std::copy_n(origins_.begin(), count, places);
  return count;
}

std::size_t phrase_matcher::select(doc_batch docs, batch_place* places) {
  block_array<doc_id> kept;
  return select_into(docs, kept.data(), places);
}

std::size_t phrase_matcher::score(doc_batch docs, batch_place* places, float* scores) {
  block_array<doc_id> kept;
  const std::size_t count = select_into(docs, kept.data(), places);
  write_scores(kept.data(), count, scores);
  return count;
}

float phrase_matcher::best_score_in(doc_range range) {
  return scorer_.best_score_in(terms_.front().cursor, range, best_score());
}

doc_range phrase_matcher::promising(doc_range range, float least) {
  return best_score() < least ? doc_range{}
                              : scorer_.promising(terms_.front().cursor, range, least);
}

}  // namespace troupe
