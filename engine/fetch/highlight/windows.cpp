#include <algorithm>
#include <iterator>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>

#include "engine/base/utf8.hpp"
#include "engine/fetch/highlight/fragments.hpp"
#include "engine/fetch/highlight/match_finder.hpp"
#include "engine/fetch/highlight/text_breaks.hpp"

namespace troupe::highlighting {
namespace {

/// Reads the occurrences from left to right, and takes at each the longest target that begins
/// there. A match is a `fragment`: it has one mark for each run of neighbouring words.
class longest_matches {
public:
  longest_matches(const match_finder& finder, work_limit& limit)
      : finder_(finder), found_(finder.occurrences()), limit_(limit) {
    for (std::size_t place = 0; place < found_.size(); ++place)
      if (place == 0 || found_[place].position != found_[place - 1].position)
        stacks_.push_back(place);
    stacks_.push_back(found_.size());
  }

  [[nodiscard]] std::vector<fragment> take(std::size_t most) const {
    std::vector<fragment> matches;
    for (std::size_t stack = 0; stack + 1 < stacks_.size() && matches.size() < most;) {
      run best = longest_at(stack);
      if (best.words.empty()) {
        ++stack;
        continue;
      }
      extend(best, stack);
      stack += best.words.size();
      fragment match = marked(best);
      if (matches.empty() || match.span.start >= matches.back().span.end)
        matches.push_back(std::move(match));
    }
    return matches;
  }

private:
  struct run {
    std::vector<const occurrence*> words{};
    const match_finder::sought* wanted = nullptr;
    float likeness = 1;
  };

  [[nodiscard]] std::span<const occurrence> stacked_at(std::size_t stack) const noexcept {
    return found_.subspan(stacks_[stack], stacks_[stack + 1] - stacks_[stack]);
  }

  /// Of equally long targets, the last in the query.
  [[nodiscard]] run longest_at(std::size_t stack) const {
    run best;
    for (const occurrence& first : stacked_at(stack)) {
      for (const match_finder::fit& fit : finder_.fits_of(first)) {
        const match_finder::sought& wanted = finder_.all_sought()[fit.sought];
        if (fit.slot != wanted.first_slot || wanted.wanted->slots.size() < best.words.size())
          continue;
        if (run tried{{&first}, &wanted, fit.likeness}; complete(tried, stack))
          best = std::move(tried);
      }
    }
    return best;
  }

  /// Adds the rest of a phrase. No other wanted term may stand between its words.
  bool complete(run& phrase, std::size_t stack) const {
    const target& wanted = *phrase.wanted->wanted;
    for (std::uint32_t slot = 1; slot < wanted.slots.size(); ++slot) {
      if (stack + slot + 1 >= stacks_.size())
        return false;
      const std::span<const occurrence> choices = stacked_at(stack + slot);
      limit_.step(choices.size());
      const auto word = std::ranges::find_if(choices, [&](const occurrence& each) {
        return std::ranges::binary_search(finder_.fits_of(each), phrase.wanted->first_slot + slot,
                                          {}, &match_finder::fit::slot);
      });
      if (word == choices.end())
        return false;
      const std::int64_t distance = word->position - phrase.words.back()->position;
      if (distance - 1 > wanted.slop &&
          distance != wanted.slots[slot].position - wanted.slots[slot - 1].position)
        return false;
      phrase.words.push_back(&*word);
    }
    return true;
  }

  /// Joins on the other phrase that begins within this one and reaches farthest past it.
  void extend(run& phrase, std::size_t stack) const {
    const std::size_t size = phrase.words.size();
    for (std::size_t inside = 1; inside < size; ++inside) {
      const run other = longest_at(stack + inside);
      if (inside + other.words.size() > phrase.words.size() && other.wanted != phrase.wanted &&
          other.wanted->wanted->slop == phrase.wanted->wanted->slop) {
        phrase.words.resize(inside);
        std::ranges::copy(other.words, std::back_inserter(phrase.words));
      }
    }
  }

  [[nodiscard]] static fragment marked(const run& phrase) {
    fragment match{.span = {}, .score = phrase.wanted->wanted->boost * phrase.likeness};
    const occurrence* previous = nullptr;
    for (const occurrence* word : phrase.words) {
      if (previous != nullptr && word->position == previous->position + 1)
        match.marks.back().span.end = std::max(match.marks.back().span.end, word->span.end);
      else
        match.marks.push_back({word->span, phrase.wanted->number});
      previous = word;
    }
    match.span = {match.marks.front().span.start,
                  std::max(match.marks.front().span.end, match.marks.back().span.end)};
    return match;
  }

  const match_finder& finder_;
  std::span<const occurrence> found_;
  work_limit& limit_;
  /// Where the occurrences of each position begin, and where the last end.
  std::vector<std::size_t> stacks_;
};

/// Makes one match of those from several fields that touch, and adds up their scores.
std::vector<fragment> merged(std::vector<fragment> matches) {
  std::ranges::stable_sort(matches, {}, [](const fragment& each) {
    return std::tuple{each.span.start, each.span.end, each.score};
  });
  std::vector<fragment> joined;
  for (fragment& match : matches) {
    if (joined.empty() || match.span.start > joined.back().span.end) {
      joined.push_back(std::move(match));
      continue;
    }
    fragment& last = joined.back();
    last.span.end = std::max(last.span.end, match.span.end);
    last.score += match.score;
    for (const mark& each : match.marks)
      last.marks.push_back({each.span, last.marks.front().tag});
  }
  for (fragment& match : joined)
    std::ranges::stable_sort(match.marks, {}, [](const mark& each) { return each.span.start; });
  return joined;
}

std::vector<fragment> find_matches(const fragment_source& source) {
  std::vector<fragment> matches;
  for (match_finder& finder : source.finders) {
    finder.clear();
    for (const text_value& value : source.text.values())
      finder.scan(value, source.last_start);
    std::ranges::move(longest_matches{finder, source.limit}.take(source.options.phrase_limit),
                      std::back_inserter(matches));
  }
  source.limit.keep(matches.size() * sizeof(fragment));
  return source.finders.size() > 1 ? merged(std::move(matches)) : matches;
}

/// Adds a window for each value that holds some of the matches.
void add_windows(const field_text& text, text_span reach, std::span<const fragment* const> matches,
                 std::vector<fragment>& windows) {
  const text_value* value = nullptr;
  for (const fragment* match : matches) {
    for (const mark& each : match->marks) {
      const text_value& own = text.value_at(each.span.start);
      const bool opens = std::exchange(value, &own) != &own;
      if (opens)
        windows.push_back(
            {{std::max(reach.start, own.span.start), std::min(reach.end, own.span.end + 1)}});
      if (opens || &each == &match->marks.front())
        windows.back().score += match->score;
      windows.back().marks.push_back(each);
    }
  }
}

/// Each window takes the matches that fit after its first, and is then centred on them.
std::vector<fragment> place_windows(const fragment_source& source,
                                    std::span<const fragment> matches) {
  const bool is_whole = source.options.fragment_count == 0;
  const std::uint32_t size =
      is_whole ? std::numeric_limits<std::int32_t>::max() : source.options.fragment_size;
  const auto back_from = [](std::uint32_t offset, std::uint32_t distance, std::uint32_t floor) {
    return offset - std::min(distance, offset - floor);
  };
  std::vector<fragment> windows;
  std::vector<const fragment*> held;
  std::uint32_t taken = 0;
  for (auto next = matches.begin(); next != matches.end();) {
    text_span matched = next->span;
    if (matched.start < taken) {
      ++next;
      continue;
    }
    const std::uint32_t end = std::max(
        matched.end, back_from(matched.start, source.options.fragment_offset, taken) + size);
    held.clear();
    for (; next != matches.end() && next->span.end <= end; ++next) {
      matched.end = std::max(matched.end, next->span.end);
      if (next->marks.size() == 1 || matched.size() <= size)
        held.push_back(&*next);
    }
    if (held.empty())
      continue;
    const std::uint32_t length = std::max(size, matched.size());
    const std::uint32_t start = back_from(matched.start, (length - matched.size()) / 2, taken);
    taken = start + length;
    add_windows(source.text, {start, taken}, held, windows);
  }
  return windows;
}

/// Widens windows to the boundaries that the options choose.
class boundary_scanner {
public:
  explicit boundary_scanner(const fragment_source& source)
      : text_(source.text), options_(source.options), limit_(source.limit) {
    using boundary = highlight_options::boundary;
    if (const boundary kind = options_.boundary_scanner.value_or(boundary::chars);
        kind != boundary::chars) {
      rule_ = kind == boundary::word ? end_of_word : end_of_sentence;
      breaks_.emplace(rule_, text_.units(), 0);
    }
    for (std::size_t at = 0; at < options_.boundary_chars.size();)
      characters_ += next_code_point(options_.boundary_chars, at);
  }

  [[nodiscard]] text_span widened(text_span window) {
    const std::uint32_t value_end = text_.value_at(window.start).span.end;
    const std::u16string_view text = text_.units().substr(0, value_end + 1);
    const text_span wide{start_before(window.start),
                         window.end > value_end ? value_end : end_after(window.end, text)};
    limit_.step(wide.size() / 4);
    return wide;
  }

private:
  [[nodiscard]] bool is_boundary(std::uint32_t offset) const {
    limit_.step();
    return characters_.find(text_.units()[offset]) != std::u32string::npos;
  }

  [[nodiscard]] std::uint32_t start_before(std::uint32_t start) {
    if (breaks_) {
      // The text is read as if it ended here, which can move only the last two breaks.
      const std::uint32_t from = breaks_->before(breaks_->before(start));
      limit_.step((start - from) / 4);
      return text_breaks{rule_, text_.units().substr(0, start), from}.before(start);
    }
    const std::uint32_t floor = start - std::min(start, options_.boundary_max_scan);
    for (std::uint32_t offset = start; offset > floor; --offset)
      if (is_boundary(offset - 1))
        return offset;
    return floor == 0 ? 0 : start;
  }

  [[nodiscard]] std::uint32_t end_after(std::uint32_t end, std::u16string_view text) const {
    if (breaks_)
      return static_cast<std::uint32_t>(rule_(text, end));
    for (std::uint32_t offset = end;
         offset < text.size() && offset - end < options_.boundary_max_scan; ++offset)
      if (is_boundary(offset))
        return offset;
    return end;
  }

  const field_text& text_;
  const highlight_options& options_;
  work_limit& limit_;
  std::u32string characters_;
  break_rule rule_ = nullptr;
  std::optional<text_breaks> breaks_;
};

}  // namespace

std::vector<fragment> windows_of(const fragment_source& source) {
  const highlight_options& options = source.options;
  std::vector<fragment> windows = place_windows(source, find_matches(source));
  if (options.fragment_count > 0 && options.orders_by_score)
    sort_by_score(windows);
  if (options.fragment_count > 0 && windows.size() > options.fragment_count)
    windows.resize(options.fragment_count);
  if (windows.empty() && options.no_match_size > 0)
    windows.push_back({{0, options.no_match_size}});
  boundary_scanner scanner{source};
  for (fragment& window : windows)
    window.span = scanner.widened(window.span);
  return windows;
}

}  // namespace troupe::highlighting
