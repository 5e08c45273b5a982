#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/fetch/highlight/fragments.hpp"
#include "engine/fetch/highlight/match_finder.hpp"

namespace troupe::highlighting {
namespace {

/// What the occurrences in one value are worth.
class term_weights {
public:
  term_weights(const match_finder& finder, work_limit& limit)
      : finder_(finder), limit_(limit), counts_(finder.occurrences().size()) {
    limit.step(finder.all_sought().size());
    for (const match_finder::sought& each : finder.all_sought()) {
      if (each.wanted->is_phrase())
        finder.for_each_match(each, [&](occurrence_list match) { add_phrase(each, match); });
      else
        add_term(each);
    }
  }

  /// Zero for a term of a phrase that stands outside it.
  [[nodiscard]] float of(std::size_t place) const {
    return counts_[place] ? weights_.at(finder_.occurrences()[place].term) : 0;
  }

  /// The last position of the phrase with `term` that begins at `position`, or -1.
  [[nodiscard]] std::int64_t end_of_phrase(std::uint32_t term, std::int64_t position) const {
    const auto found = phrase_ends_.find({term, position});
    return found == phrase_ends_.end() ? -1 : found->second;
  }

private:
  [[nodiscard]] const match_finder::fit* fit_for(const match_finder::sought& wanted,
                                                 const occurrence& found) const {
    const auto fits = finder_.fits_of(found);
    const auto fit =
        std::ranges::lower_bound(fits, wanted.first_slot, {}, &match_finder::fit::slot);
    return fit != fits.end() && fit->slot < wanted.first_slot + wanted.wanted->slots.size()
               ? &*fit
               : nullptr;
  }

  void add_term(const match_finder::sought& wanted) {
    for (const std::uint32_t place : finder_.in_slot(wanted.first_slot)) {
      const occurrence& found = finder_.occurrences()[place];
      counts_[place] = true;
      weights_[found.term] = wanted.wanted->boost * fit_for(wanted, found)->likeness;
    }
  }

  /// Any of the phrase's terms counts anywhere within the match.
  void add_phrase(const match_finder::sought& wanted, occurrence_list match) {
    const std::span<const occurrence> all = finder_.occurrences();
    const std::int64_t first = all[std::ranges::min(match)].position;
    const std::int64_t last = all[std::ranges::max(match)].position;
    auto found = std::ranges::lower_bound(all, first, {}, &occurrence::position);
    for (; found != all.end() && found->position <= last; ++found) {
      limit_.keep(sizeof(*phrase_ends_.begin()));
      if (fit_for(wanted, *found) == nullptr)
        continue;
      counts_[static_cast<std::size_t>(found - all.begin())] = true;
      weights_.try_emplace(found->term, wanted.wanted->boost);
      phrase_ends_.try_emplace({found->term, first}, last);
    }
  }

  const match_finder& finder_;
  work_limit& limit_;
  std::vector<bool> counts_;
  absl::flat_hash_map<std::uint32_t, float> weights_;
  absl::flat_hash_map<std::pair<std::uint32_t, std::int64_t>, std::int64_t> phrase_ends_;
};

/// Walks the tokens of one value. Overlapping tokens form a group, which is marked as one; a
/// stretch ends before the first group that reaches the next multiple of the fragment size.
class stretch_cutter {
public:
  stretch_cutter(const match_finder& finder, const text_value& value, const fragment_source& source)
      : finder_(finder),
        value_(value),
        options_(source.options),
        weights_(finder, source.limit),
        current_{{value.span.start, value.span.start}} {}

  [[nodiscard]] std::vector<fragment> cut() && {
    const std::vector<token>& tokens = finder_.tokens().tokens;
    const std::span<const occurrence> found = finder_.occurrences();
    span_finder spans{value_};
    std::size_t next_found = 0;
    for (std::uint32_t place = 0; place < tokens.size(); ++place) {
      const text_span span = spans.of_bytes(tokens[place].start, tokens[place].end);
      const bool is_found = next_found < found.size() && found[next_found].token == place;
      const occurrence* own = is_found ? &found[next_found] : nullptr;
      if (place == 0 || span.start >= group_end_) {
        close_group();
        if (place > 0 &&
            begins_stretch(span, tokens[place].position - tokens[place - 1].position, own))
          close_stretch();
        shown_ = span;
      }
      group_end_ = std::max(group_end_, span.end);
      if (own != nullptr)
        add_to_group(*own, weights_.of(next_found++));
    }
    close_group();
    current_.span.end = value_.span.end;
    close_stretch();
    return std::move(stretches_);
  }

private:
  void add_to_group(const occurrence& found, float weight) {
    if (weight <= 0)
      return;
    if (std::exchange(is_marked_, true))
      shown_ = {std::min(shown_.start, found.span.start), std::max(shown_.end, found.span.end)};
    else
      shown_ = found.span;
    if (scored_terms_.insert(found.term).second)
      current_.score += weight;
  }

  void close_group() {
    if (std::exchange(is_marked_, false))
      current_.marks.push_back({shown_});
    current_.span.end = std::max(current_.span.end, shown_.end);
  }

  void close_stretch() {
    const std::uint32_t end = current_.span.end;
    if (current_.score > 0)
      stretches_.push_back(std::move(current_));
    current_ = {{end, end}};
    scored_terms_.clear();
  }

  bool begins_stretch(text_span token, std::uint32_t increment, const occurrence* found) {
    if (options_.fragment_count == 0)
      return false;
    const std::uint64_t size = options_.fragment_size;
    if (!options_.splits_phrases) {
      position_ += increment;
      if (position_ <= phrase_end_)
        return false;
      if (found != nullptr)
        phrase_end_ = weights_.end_of_phrase(found->term, position_);
      if (value_.span.end - token.end < size / 2)
        return false;
    }
    if (token.end - value_.span.start < size * count_)
      return false;
    ++count_;
    return true;
  }

  const match_finder& finder_;
  const text_value& value_;
  const highlight_options& options_;
  term_weights weights_;

  std::vector<fragment> stretches_;
  fragment current_;
  absl::flat_hash_set<std::uint32_t> scored_terms_;
  std::uint64_t count_ = 1;

  std::uint32_t group_end_ = 0;
  /// The group's matches, or else its first token.
  text_span shown_;
  bool is_marked_ = false;

  /// It leaves out the first token, as Lucene's does, which decides where fragments end.
  std::int64_t position_ = -1;
  std::int64_t phrase_end_ = -2;
};

/// The beginning of a value, up to the end of the last token that fits.
std::vector<fragment> opening_of(const text_value& value, match_finder& finder,
                                 std::uint32_t size) {
  finder.clear();
  finder.scan(value, std::uint64_t{value.span.start} + size);
  span_finder spans{value};
  text_span opening{value.span.start, value.span.start};
  for (const token& each : finder.tokens().tokens) {
    const std::uint32_t end = spans.of_bytes(each.start, each.end).end;
    if (end - opening.start > size)
      break;
    opening.end = end;
  }
  return opening.size() == 0 ? std::vector<fragment>{} : std::vector{fragment{opening}};
}

void keep_first(std::vector<fragment>& fragments, std::size_t count) {
  if (count > 0 && fragments.size() > count)
    fragments.resize(count);
}

}  // namespace

std::vector<fragment> stretches_of(const fragment_source& source) {
  const highlight_options& options = source.options;
  match_finder& finder = source.finders.front();
  std::vector<fragment> all;
  for (const text_value& whole : source.text.values()) {
    const text_value value =
        options.cuts_text ? field_text::first_part(whole, source.last_start) : whole;
    finder.clear();
    finder.scan(value, value.span.start + source.last_start);
    if (finder.occurrences().empty())
      continue;
    std::vector<fragment> own = stretch_cutter{finder, value, source}.cut();
    sort_by_score(own);
    keep_first(own, options.fragment_count);
    std::ranges::move(own, std::back_inserter(all));
  }
  if (all.empty() && options.no_match_size > 0)
    return opening_of(source.text.values().front(), finder, options.no_match_size);
  if (options.orders_by_score)
    sort_by_score(all);
  keep_first(all, options.fragment_count);
  return all;
}

}  // namespace troupe::highlighting
