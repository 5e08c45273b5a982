#include "engine/search/set_matchers.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace troupe {
namespace {

using counting = matcher_traits::counting;

constexpr auto ascending_places = [] {
  block_array<batch_place> places{};
  std::iota(places.begin(), places.end(), batch_place{0});
  return places;
}();

std::vector<matcher*> rarest_first(std::vector<matcher*> clauses) {
  std::sort(clauses.begin(), clauses.end(), rarer);
  return clauses;
}

std::vector<matcher*> rarest_of(const std::vector<matcher*>& clauses, std::size_t count) {
  std::vector<matcher*> rarest = rarest_first(clauses);
  rarest.resize(count);
  return rarest;
}

matcher_traits union_traits(const std::vector<matcher*>& clauses) noexcept {
  matcher_traits all{{no_doc, 0}};
  for (const matcher* clause : clauses) {
    const matcher_traits& own = clause->traits();
    all.span = {std::min(all.span.from, own.span.from), std::max(all.span.to, own.span.to)};
    all.matches += own.matches;
    all.work += own.work;
    all.count = std::max(all.count, own.count);
  }
  all.matches = std::min<std::uint64_t>(all.matches, all.span.size());
  return all;
}

matcher_traits intersection_traits(const std::vector<matcher*>& required,
                                   std::size_t excluded) noexcept {
  const matcher_traits& lead =
      (*std::min_element(required.begin(), required.end(), rarer))->traits();
  matcher_traits all{lead.span, lead.matches, lead.work * (required.size() + excluded),
                     counting::cheaper};
  for (const matcher* clause : required) {
    all.span = all.span.within(clause->traits().span);
    all.count = std::max(all.count, clause->traits().count);
  }
  return all;
}

matcher_traits quorum_traits(const std::vector<matcher*>& clauses, std::size_t needed) {
  matcher_traits all = union_traits(rarest_of(clauses, clauses.size() - needed + 1));
  const matcher_traits every = union_traits(clauses);
  // Adding up every clause's bits beats probing them all for each of many leads.
  const bool by_windows =
      every.count != counting::as_costly && every.work < all.work * clauses.size() && all.dense();
  all.work = by_windows ? every.work : all.work * clauses.size();
  all.count = by_windows ? counting::cheaper : counting::as_costly;
  return all;
}

}  // namespace

candidate_batch::candidate_batch() noexcept : origins(ascending_places) {}

candidate_batch::candidate_batch(doc_batch first) noexcept
    : origins(ascending_places), size(first.size()) {
  std::copy(first.begin(), first.end(), docs.begin());
}

void candidate_batch::keep(const batch_place* places, std::size_t count) noexcept {
  if (count < size) {
    keep_places(docs.data(), places, count);
    keep_places(origins.data(), places, count);
    size = count;
  }
}

void candidate_batch::keep_matches(matcher& required) {
  block_array<batch_place> places;
  if (size > 0)
    keep(places.data(), required.select(batch(), places.data()));
}

void candidate_batch::drop_matches(matcher& excluded) {
  block_array<batch_place> places;
  const std::size_t matches = size == 0 ? 0 : excluded.select(batch(), places.data());
  if (matches == 0)
    return;
  for (std::size_t i = 0; i < matches; ++i)
    docs[places[i]] = no_doc;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const doc_id doc = docs[i];
    docs[kept] = doc;
    origins[kept] = origins[i];
    kept += doc != no_doc ? 1 : 0;
  }
  size = kept;
}

std::size_t all_matcher::next(doc_range& range, doc_id* docs) {
  const doc_id count = std::min<doc_id>(block_size, range.within(traits().span).size());
  std::iota(docs, docs + count, range.from);
  range.from = count == 0 ? range.to : range.from + count;
  return count;
}

std::size_t all_matcher::select(doc_batch docs, batch_place* places) {
  std::copy_n(ascending_places.begin(), docs.size(), places);
  return docs.size();
}

void all_matcher::fill(doc_range window, std::uint64_t* bits) {
  set_bits(bits, 0, window.within(traits().span).size());
}

std::uint64_t all_matcher::count(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                                 pacer& pace) {
  return hidden == nullptr ? range.within(traits().span).size()
                           : count_by_windows(range, hidden, enough, pace);
}

union_matcher::union_matcher(std::vector<matcher*> clauses)
    : matcher(union_traits(clauses)), clauses_(rarest_first(std::move(clauses))) {
  std::reverse(clauses_.begin(), clauses_.end());
}

std::size_t union_matcher::next(doc_range& range, doc_id* docs) {
  return clauses_.size() == 1 ? clauses_[0]->next(range, docs) : windows_.next(*this, range, docs);
}

std::size_t union_matcher::select(doc_batch docs, batch_place* places) {
  candidate_batch unmatched{docs};
  for (matcher* clause : clauses_)
    unmatched.drop_matches(*clause);
  std::array<std::uint8_t, block_size> missed{};
  for (std::size_t i = 0; i < unmatched.size; ++i)
    missed[unmatched.origins[i]] = 1;
  std::size_t count = 0;
  for (std::size_t i = 0; i < docs.size(); ++i) {
    places[count] = static_cast<batch_place>(i);
    count += 1U - missed[i];
  }
  return count;
}

void union_matcher::fill(doc_range window, std::uint64_t* bits) {
  for (matcher* clause : clauses_)
    clause->fill(window, bits);
}

bool union_matcher::probing_pays(std::size_t head) const noexcept {
  // In rough nanoseconds: to test one document against a list, and to set a list's bits.
  double per_probe = 0;
  double probing = 0;
  double filling = head > 1 ? 0 : traits().span.size() / 256.0;
  for (std::size_t i = 0; i < clauses_.size(); ++i) {
    const matcher_traits& clause = clauses_[i]->traits();
    const auto matches = static_cast<double>(clause.matches);
    if (i >= head)
      probing += matches * (per_probe + 0.5);
    if (i >= head || head == 1)
      filling += clause.bitmap != nullptr ? traits().span.size() / 256.0 : matches;
    per_probe += clause.bitmap != nullptr ? 0.7 : 3;
  }
  return probing < filling;
}

std::uint64_t union_matcher::count(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                                   pacer& pace) {
  if (clauses_[0]->traits().matches >= enough)
    if (const std::uint64_t most = clauses_[0]->count(range, hidden, enough, pace); most >= enough)
      return most;

  // The commonest clause may know its count, and bitmaps unite quickly. Each rare clause then adds
  // the matches that no clause before it has.
  std::size_t head = 1;
  while (head < clauses_.size() && clauses_[head]->traits().bitmap != nullptr)
    ++head;
  if (head == clauses_.size() || hidden != nullptr || !probing_pays(head))
    return count_by_windows(range, hidden, enough, pace);
  const std::span commonest = std::span{clauses_}.first(head);
  std::uint64_t total = head == 1 ? clauses_[0]->count(range, nullptr, enough, pace)
                                  : union_matcher{{commonest.begin(), commonest.end()}}.count(
                                        range, nullptr, enough, pace);
  for (std::size_t i = head; i < clauses_.size() && total < enough; ++i) {
    const std::span earlier = std::span{clauses_}.first(i);
    intersection_matcher added{{clauses_[i]}, {earlier.begin(), earlier.end()}};
    total += added.count(range, nullptr, enough - total, pace);
  }
  return total;
}

intersection_matcher::intersection_matcher(std::vector<matcher*> required,
                                           std::vector<matcher*> excluded)
    : matcher(intersection_traits(required, excluded.size())),
      required_(rarest_first(std::move(required))),
      excluded_(std::move(excluded)),
      by_windows_(required_[0]->traits().dense() && traits().count != counting::as_costly) {}

std::size_t intersection_matcher::next(doc_range& range, doc_id* docs) {
  if (by_windows_)
    return windows_.next(*this, range, docs);
  doc_range rest = range.within(traits().span);
  candidate_batch found;
  found.size = rest.empty() ? 0 : required_[0]->next(rest, found.docs.data());
  range.from = rest.empty() ? range.to : rest.from;
  for (matcher* clause : std::span{required_}.subspan(1))
    found.keep_matches(*clause);
  for (matcher* clause : excluded_)
    found.drop_matches(*clause);
  std::copy_n(found.docs.begin(), found.size, docs);
  return found.size;
}

std::size_t intersection_matcher::select(doc_batch docs, batch_place* places) {
  candidate_batch found{docs};
  for (matcher* clause : required_)
    found.keep_matches(*clause);
  for (matcher* clause : excluded_)
    found.drop_matches(*clause);
  std::copy_n(found.origins.begin(), found.size, places);
  return found.size;
}

void intersection_matcher::fill(doc_range window, std::uint64_t* bits) {
  if (!by_windows_)
    return matcher::fill(window, bits);
  if (window.within(traits().span).empty())
    return;
  window_bits common;
  window_bits scratch;
  const std::span words{common.data(), window.size() / 64};
  std::fill(words.begin(), words.end(), ~std::uint64_t{0});
  for (matcher* clause : required_)
    if (!kernels::intersect(words, bits_of(*clause, window, scratch)))
      return;
  for (matcher* clause : excluded_)
    kernels::subtract(words, bits_of(*clause, window, scratch));
  kernels::unite({bits, words.size()}, words.data());
}

std::uint64_t intersection_matcher::count(doc_range range, const doc_bitset* hidden,
                                          std::uint64_t enough, pacer& pace) {
  return by_windows_ ? count_by_windows(range, hidden, enough, pace)
                     : matcher::count(range, hidden, enough, pace);
}

quorum_matcher::quorum_matcher(std::vector<matcher*> clauses, std::size_t needed)
    : matcher(quorum_traits(clauses, needed)),
      clauses_(rarest_first(std::move(clauses))),
      needed_(needed),
      leads_(rarest_of(clauses_, clauses_.size() - needed + 1)) {}

void quorum_matcher::fill(doc_range window, std::uint64_t* bits) {
  if (!traits().dense())
    return matcher::fill(window, bits);
  // A binary counter for each document, with a window of bits for each digit. It begins so that it
  // overflows at the match that is needed last.
  const std::size_t words = window.size() / 64;
  const auto digits = static_cast<std::size_t>(std::bit_width(needed_ - 1));
  const std::size_t first = (std::size_t{1} << digits) - needed_;
  digits_.resize(digits);
  for (std::size_t digit = 0; digit < digits; ++digit)
    std::fill_n(digits_[digit].begin(), words, 0 - std::uint64_t{first >> digit & 1});
  window_bits scratch;
  window_bits carry;
  for (matcher* clause : clauses_) {
    std::copy_n(bits_of(*clause, window, scratch), words, carry.begin());
    for (window_bits& digit : digits_) {
      for (std::size_t word = 0; word < words; ++word) {
        const std::uint64_t before = digit[word];
        digit[word] = before ^ carry[word];
        carry[word] &= before;
      }
    }
    kernels::unite({bits, words}, carry.data());
  }
}

std::size_t quorum_matcher::next(doc_range& range, doc_id* docs) {
  if (traits().dense())
    return windows_.next(*this, range, docs);
  block_array<batch_place> places;
  const std::size_t count = select({docs, leads_.next(range, docs)}, places.data());
  keep_places(docs, places.data(), count);
  return count;
}

std::size_t quorum_matcher::select(doc_batch docs, batch_place* places) {
  candidate_batch found{docs};
  std::array<std::uint32_t, block_size> matched{};
  for (std::size_t clause = 0; clause < clauses_.size() && found.size > 0; ++clause) {
    const std::size_t matches = clauses_[clause]->select(found.batch(), places);
    for (std::size_t i = 0; i < matches; ++i)
      ++matched[found.origins[places[i]]];
    const std::size_t to_come = clauses_.size() - clause - 1;
    std::size_t hopeful = 0;
    for (std::size_t i = 0; i < found.size; ++i) {
      places[hopeful] = static_cast<batch_place>(i);
      hopeful += matched[found.origins[i]] + to_come >= needed_ ? 1 : 0;
    }
    found.keep(places, hopeful);
  }
  std::copy_n(found.origins.begin(), found.size, places);
  return found.size;
}

}  // namespace troupe
