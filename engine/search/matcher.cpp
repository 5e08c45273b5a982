#include "engine/search/matcher.hpp"

#include <algorithm>

namespace troupe {

void matcher::fill(doc_range window, std::uint64_t* bits) {
  block_array<doc_id> docs;
  for (doc_range range = window.within(traits_.span); !range.empty();)
    for (const doc_id doc : doc_batch{docs.data(), next(range, docs.data())})
      set_bit(bits, doc - window.from);
}

std::uint64_t matcher::count(doc_range range, const doc_bitset* hidden, std::uint64_t enough,
                             pacer& pace) {
  if (traits_.dense())
    return count_by_windows(range, hidden, enough, pace);
  block_array<doc_id> docs;
  block_array<batch_place> places;
  std::uint64_t total = 0;
  for (range = range.within(traits_.span); !range.empty() && total < enough; pace.step()) {
    const doc_batch found{docs.data(), next(range, docs.data())};
    total += hidden == nullptr ? found.size()
                               : select_by_bit(found, hidden->words().data(), false, places.data());
  }
  return total;
}

std::uint64_t matcher::count_by_windows(doc_range range, const doc_bitset* hidden,
                                        std::uint64_t enough, pacer& pace) {
  window_bits bits;
  std::uint64_t total = 0;
  for (range = range.within(traits_.span); !range.empty() && total < enough; pace.step()) {
    const doc_range window = first_window(range);
    const std::span words{bits.data(), window.size() / 64};
    std::fill(words.begin(), words.end(), 0);
    fill(window, words.data());
    words.front() &= ~low_bits(range.from - window.from);
    words.back() &= low_bits(range.to - (window.to - 64));
    if (hidden != nullptr)
      kernels::subtract(words, hidden->words().data() + window.from / 64);
    total += kernels::count_bits(words);
    range.from = window.to;
  }
  return total;
}

std::size_t matcher::score(doc_batch docs, batch_place* places, float* scores) {
  const std::size_t count = select(docs, places);
  std::fill_n(scores, count, best_score_);
  return count;
}

std::size_t matcher::next_scored(doc_range& range, float least, doc_id* docs, float* scores) {
  if (best_score_ < least) {
    range.from = range.to;
    return 0;
  }
  const std::size_t count = next(range, docs);
  std::fill_n(scores, count, best_score_);
  return count;
}

float matcher::best_score_in(doc_range range) {
  return range.within(traits_.span).empty() ? 0 : best_score_;
}

doc_range matcher::promising(doc_range range, float least) {
  return best_score_ < least ? doc_range{} : range.within(traits_.span);
}

void matcher::rank(doc_range range, hit_sink& sink, pacer& pace) {
  block_array<doc_id> docs;
  block_array<float> scores;
  for (range = range.within(traits_.span); !range.empty(); pace.step()) {
    const float least = sink.threshold(range.from);
    if (const std::size_t count = next_scored(range, least, docs.data(), scores.data()); count > 0)
      sink.offer({docs.data(), count}, scores.data());
  }
}

const std::uint64_t* bits_of(matcher& source, doc_range window, window_bits& scratch) {
  if (const std::uint64_t* bitmap = source.traits().bitmap)
    return bitmap + window.from / 64;
  std::fill_n(scratch.begin(), window.size() / 64, 0);
  source.fill(window, scratch.data());
  return scratch.data();
}

std::size_t next_in_bits(const std::uint64_t* bits, doc_id origin, doc_range& range, doc_id* docs) {
  const doc_id first = range.from / 64 * 64;
  const kernels::listed_bits listed =
      kernels::list_bits({bits + (first - origin) / 64, words_for(range.to - first)}, first, docs);
  doc_id* end = docs + listed.docs;
  while (end != docs && end[-1] >= range.to)
    --end;
  if (end != docs && *docs < range.from)
    end = std::copy(std::lower_bound(docs, end, range.from), end, docs);
  range.from = std::min(range.to, first + static_cast<doc_id>(listed.words * 64));
  return static_cast<std::size_t>(end - docs);
}

std::size_t window_reader::next(matcher& source, doc_range& range, doc_id* docs) {
  const doc_range wanted = range.within(source.traits().span);
  if (wanted.empty()) {
    range.from = range.to;
    return 0;
  }
  if (wanted.from < window_.from || wanted.from >= window_.to) {
    window_ = first_window(wanted);
    bits_ = bits_of(source, window_, scratch_);
  }
  doc_range rest = wanted.within(window_);
  const std::size_t count = next_in_bits(bits_, window_.from, rest, docs);
  range.from = rest.from;
  return count;
}

}  // namespace troupe
