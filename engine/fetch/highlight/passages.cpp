#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

#include "engine/fetch/highlight/fragments.hpp"
#include "engine/fetch/highlight/match_finder.hpp"
#include "engine/fetch/highlight/text_breaks.hpp"

namespace troupe::highlighting {
namespace {

/// A match, with what it is scored as: its term, or the pattern that found it.
struct weighed_match {
  text_span span;
  std::uint64_t kind;
  /// How many of that kind the whole field has.
  std::uint32_t frequency;
};

/// Adds what one finder has found. Terms count wherever they stand if some target wants them
/// alone, and otherwise only within a phrase.
void add_matches(const match_finder& finder, std::uint64_t first_kind, work_limit& limit,
                 std::vector<weighed_match>& out) {
  const std::span<const occurrence> found = finder.occurrences();
  std::vector<bool> counts(found.size());
  const auto count_all = [&counts](occurrence_list places) {
    for (const std::uint32_t place : places)
      counts[place] = true;
  };
  for (const match_finder::sought& each : finder.all_sought()) {
    const occurrence_list places = finder.in_slot(each.first_slot);
    if (each.wanted->is_phrase()) {
      finder.for_each_match(each, count_all);
    } else if (!each.wanted->slots.front().pattern || each.wanted->is_phrase_prefix) {
      count_all(places);
    } else {
      limit.keep(places.size() * sizeof(weighed_match));
      for (const std::uint32_t place : places)
        out.push_back({found[place].span, first_kind + std::uint64_t{2} * each.first_slot + 1,
                       static_cast<std::uint32_t>(places.size())});
    }
  }
  absl::flat_hash_map<std::uint32_t, std::uint32_t> frequencies;
  for (std::size_t place = 0; place < found.size(); ++place)
    frequencies[found[place].term] += counts[place] ? 1 : 0;
  for (std::size_t place = 0; place < found.size(); ++place)
    if (const occurrence& each = found[place]; counts[place])
      out.push_back({each.span, first_kind + std::uint64_t{2} * each.term, frequencies[each.term]});
}

std::vector<weighed_match> find_weighed_matches(const fragment_source& source) {
  std::vector<weighed_match> matches;
  std::uint64_t first_kind = 0;
  for (match_finder& finder : source.finders) {
    finder.clear();
    for (const text_value& value : source.text.values())
      finder.scan(value, source.last_start);
    add_matches(finder, first_kind, source.limit, matches);
    first_kind += std::uint64_t{1} << 33;
  }
  std::erase_if(matches, [](const weighed_match& each) { return each.span.size() == 0; });
  std::ranges::sort(matches, {}, [](const weighed_match& each) {
    return std::tuple{each.span.start, each.span.end, each.kind};
  });
  return matches;
}

/// BM25 with the field as the collection, and a bonus for coming early. The constants and the
/// order of operations are those of Lucene's `PassageScorer`. Reorders `matches`.
float score_of(text_span passage, std::span<weighed_match> matches, std::size_t field_size) {
  constexpr float k1 = 1.2F;
  constexpr float b = 0.75F;
  constexpr float typical_size = 87;
  const float passage_count = 1 + static_cast<float>(field_size) / typical_size;
  const float damping = k1 * ((1 - b) + b * (static_cast<float>(passage.size()) / typical_size));
  std::ranges::sort(matches, {}, &weighed_match::kind);
  double sum = 0;
  for (auto first = matches.begin(); first != matches.end();) {
    const auto last =
        std::ranges::upper_bound(first, matches.end(), first->kind, {}, &weighed_match::kind);
    const auto count = static_cast<float>(last - first);
    const auto rarity =
        static_cast<float>(std::log(1 + (passage_count + 0.5) / (first->frequency + 0.5)));
    sum += count / (count + damping) * ((k1 + 1) * rarity);
    first = last;
  }
  const double distance = typical_size + static_cast<float>(passage.start);
  return static_cast<float>(sum * (1 + 1 / static_cast<float>(std::log(distance))));
}

/// Says which passage of one value holds each of some ascending offsets.
class passage_cutter {
public:
  passage_cutter(const fragment_source& source, text_span value)
      : value_(value),
        size_(source.options.fragment_size),
        is_whole_(source.options.fragment_count == 0 || !source.is_analyzed),
        by_words_(source.options.boundary_scanner == highlight_options::boundary::word),
        sentences_(end_of_sentence, source.text.units().substr(0, value.end), value.start),
        words_(end_of_word, source.text.units().substr(0, value.end), value.start) {}

  [[nodiscard]] bool holds(std::uint32_t offset) const noexcept { return offset < value_.end; }

  [[nodiscard]] text_span around(std::uint32_t offset) {
    if (is_whole_)
      return value_;
    if (by_words_)
      return {words_.before(offset + 1), words_.after(offset)};
    if (offset + 1 < window_.end)
      last_ = {last_.end, window_.end};
    else
      last_ = window_ = sentences_from(offset);
    if (size_ > 0 && last_.size() > size_)
      last_ = narrowed(last_, offset + 1);
    return last_;
  }

private:
  /// The sentence at `offset`, and as many more as fit.
  [[nodiscard]] text_span sentences_from(std::uint32_t offset) {
    text_span found{sentences_.before(offset + 1), sentences_.after(offset)};
    while (found.end < value_.end && found.size() < size_ &&
           sentences_.after(found.end) - found.start <= size_)
      found.end = sentences_.after(found.end);
    return found;
  }

  /// Spends the size on the words before `pivot`, and what is left on those after it.
  [[nodiscard]] text_span narrowed(text_span wide, std::uint32_t pivot) {
    if (pivot - wide.start > size_)
      wide.start = std::max(wide.start, words_.before(pivot - size_));
    const std::uint32_t reach = std::max(pivot, wide.start + size_);
    if (reach < wide.end)
      wide.end = std::min(wide.end, words_.after(reach));
    return wide;
  }

  text_span value_;
  std::uint32_t size_;
  bool is_whole_;
  bool by_words_;
  text_breaks sentences_;
  text_breaks words_;
  /// The sentences that the last passage was cut from.
  text_span window_;
  text_span last_;
};

/// The beginning of the first value that has one, up to the end of a word.
std::vector<fragment> opening_of(const field_text& text, std::uint32_t size) {
  for (const text_value& value : text.values()) {
    text_span span = value.span;
    if (span.size() > size)
      span.end = text_breaks{end_of_word, text.units().substr(0, span.end), span.start}.after(
          span.start + size);
    if (span.size() > 0)
      return {{span}};
  }
  return {};
}

void keep_best(std::vector<fragment>& passages, std::size_t count) {
  if (count == 0 || passages.size() <= count)
    return;
  std::ranges::reverse(passages);  // Of equal passages, the later ones stay.
  sort_by_score(passages);
  passages.resize(count);
  std::ranges::sort(passages, {}, [](const fragment& each) { return each.span.start; });
}

}  // namespace

void sort_by_score(std::vector<fragment>& fragments) {
  std::ranges::stable_sort(fragments, std::greater<>{}, &fragment::score);
}

std::vector<fragment> passages_of(const fragment_source& source) {
  std::vector<weighed_match> matches = find_weighed_matches(source);
  if (matches.empty() && source.options.no_match_size > 0)
    return opening_of(source.text, source.options.no_match_size);

  std::vector<fragment> passages;
  std::optional<passage_cutter> cutter;
  for (auto first = matches.begin(); first != matches.end();) {
    const std::uint32_t offset = first->span.start;
    if (!cutter || !cutter->holds(offset))
      cutter.emplace(source, source.text.value_at(offset).span);
    fragment& passage = passages.emplace_back(fragment{cutter->around(offset)});
    source.limit.keep(sizeof(fragment));
    auto last = first;
    do
      passage.marks.push_back({last->span});
    while (++last != matches.end() && last->span.start < passage.span.end);
    passage.score = score_of(passage.span, {first, last}, source.text.units().size() - 1);
    first = last;
  }
  keep_best(passages, source.options.fragment_count);
  if (source.options.orders_by_score)
    sort_by_score(passages);
  return passages;
}

}  // namespace troupe::highlighting
