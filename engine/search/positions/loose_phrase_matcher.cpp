#include "engine/search/positions/loose_phrase_matcher.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "engine/search/positions/work_limit.hpp"

namespace troupe {
namespace {

constexpr std::uint64_t nanoseconds_per_slot = 8;

bool holds_between(const position_list& list, std::int64_t least, std::int64_t greatest) noexcept {
  std::size_t low = 0;
  for (std::size_t size = list.size; size > 1; size -= size / 2)
    low += list[low + size / 2] <= greatest ? size / 2 : 0;
  const std::int64_t nearest = list[low];
  return least <= nearest && nearest <= greatest;
}

}  // namespace

loose_phrase_matcher::loose_phrase_matcher(lead rarest, std::vector<term_group> slots,
                                           std::vector<std::size_t> rarest_first,
                                           phrase_counter counter, const term_scorer& scorer)
    : checking_matcher(
          rarest.documents.traits(), nanoseconds_per_slot * slots.size(),
          scorer.curve().at(rarest.bounds_impacts ? rarest.documents.best_score()
                                                  : std::numeric_limits<float>::infinity())),
      lead_(rarest),
      slots_(std::move(slots)),
      rarest_first_(std::move(rarest_first)),
      counter_(std::move(counter)),
      scorer_(scorer) {}

void loose_phrase_matcher::list_starts(const candidate_batch& found) {
  term_group& rarest = slots_[rarest_first_.front()];
  const std::int64_t offset = counter_.offset(rarest_first_.front());
  rarest.open(found);
  starts_.clear();
  for (const batch_place origin : std::span{found.origins.data(), found.size}) {
    rarest.for_each_list(origin, [&](const position_list& list) {
      for (std::size_t i = 0; i < list.size; ++i)
        starts_.push_back({list[i] - offset, origin});
    });
  }
}

void loose_phrase_matcher::keep_starts(std::size_t slot, candidate_batch& found) {
  term_group& terms = slots_[slot];
  terms.open(found);
  const std::int64_t slop = counter_.slop();
  const std::int64_t offset = counter_.offset(slot);
  std::array<bool, block_size> has_start{};
  std::size_t kept = 0;
  for (const start each : starts_) {
    const std::int64_t exact = each.position + offset;
    bool is_near = false;
    terms.for_each_list(each.origin, [&](const position_list& list) {
      is_near |= holds_between(list, exact - slop, exact + slop);
    });
    starts_[kept] = each;
    kept += is_near ? 1 : 0;
    has_start[each.origin] |= is_near;
  }
  starts_.resize(kept);

  block_array<batch_place> places{};
  std::size_t count = 0;
  for (std::size_t i = 0; i < found.size; ++i) {
    places[count] = static_cast<batch_place>(i);
    count += has_start[found.origins[i]] ? 1 : 0;
  }
  found.keep(places.data(), count);
}

void loose_phrase_matcher::count_phrases(candidate_batch& found, float* scores) {
  block_array<batch_place> places{};
  block_array<float> frequencies;
  std::size_t count = 0;
  for (std::size_t i = 0; i < found.size; ++i) {
    work_limit limit;
    for (std::size_t slot = 0; slot < slots_.size(); ++slot)
      slots_[slot].read(found.origins[i], counter_.positions(slot), limit);
    places[count] = static_cast<batch_place>(i);
    frequencies[count] = counter_.count(limit);
    count += frequencies[count] > 0 ? 1 : 0;
  }
  found.keep(places.data(), count);
  scorer_.score(
      count, [&found](std::size_t i) { return found.docs[i]; },
      [&frequencies](std::size_t i) { return frequencies[i]; }, scores);
}

void loose_phrase_matcher::match(candidate_batch& found, bool has_rarest, float* scores) {
  block_array<batch_place> places;
  // A slot that all candidates have rules none out, so its postings are found last, for the fewest.
  const std::size_t first = has_rarest ? 1 : 0;
  for (std::size_t step = first; step < first + slots_.size() && found.size > 0; ++step) {
    term_group& terms = slots_[rarest_first_[step < slots_.size() ? step : 0]];
    found.keep(places.data(), terms.find(found, places.data()));
  }
  if (found.size == 0)
    return;
  list_starts(found);
  for (std::size_t step = 1; step < slots_.size() && found.size > 0; ++step)
    keep_starts(rarest_first_[step], found);
  count_phrases(found, scores);
}

std::size_t loose_phrase_matcher::score(doc_batch docs, batch_place* places, float* scores) {
  candidate_batch found{docs};
  match(found, false, scores);
  std::copy_n(found.origins.begin(), found.size, places);
  return found.size;
}

std::size_t loose_phrase_matcher::next_scored(doc_range& range, float least, doc_id* docs,
                                              float* scores) {
  if (best_score() < least) {
    range.from = range.to;
    return 0;
  }
  candidate_batch found;
  found.size = least > 0 && lead_.bounds_impacts
                   ? lead_.documents.next_scored(range, scorer_.curve().impact_for(least),
                                                 found.docs.data(), scores)
                   : lead_.documents.next(range, found.docs.data());
  match(found, true, scores);
  std::copy_n(found.docs.begin(), found.size, docs);
  return found.size;
}

float loose_phrase_matcher::best_score_in(doc_range range) {
  return lead_.bounds_impacts ? scorer_.curve().at(lead_.documents.best_score_in(range))
                              : matcher::best_score_in(range);
}

doc_range loose_phrase_matcher::promising(doc_range range, float least) {
  if (!lead_.bounds_impacts || best_score() < least)
    return matcher::promising(range, least);
  return lead_.documents.promising(range, scorer_.curve().impact_for(least));
}

}  // namespace troupe
