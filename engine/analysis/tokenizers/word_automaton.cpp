#include "engine/analysis/tokenizers/word_automaton.hpp"

#include <algorithm>
#include <bitset>
#include <initializer_list>
#include <utility>

namespace troupe {
namespace {

using enum word_class;

using class_set = std::uint32_t;

constexpr class_set any_of(std::initializer_list<word_class> classes) noexcept {
  class_set set = 0;
  for (const word_class kind : classes)
    set |= class_set{1} << static_cast<unsigned>(kind);
  return set;
}

/// A regular expression over classes of characters.
struct pattern {
  enum class form : std::uint8_t { one, sequence, choice, repetition, option };

  form shape;
  class_set classes;
  std::vector<pattern> parts;
};

pattern one(class_set classes) {
  return {pattern::form::one, classes, {}};
}

pattern one(word_class kind) {
  return one(any_of({kind}));
}

pattern operator+(const pattern& first, const pattern& second) {
  return {pattern::form::sequence, 0, {first, second}};
}

pattern operator|(const pattern& first, const pattern& second) {
  return {pattern::form::choice, 0, {first, second}};
}

pattern some(const pattern& part) {
  return {pattern::form::repetition, 0, {part}};
}

pattern maybe(const pattern& part) {
  return {pattern::form::option, 0, {part}};
}

pattern any(const pattern& part) {
  return maybe(some(part));
}

constexpr class_set emoji_marks =
    any_of({mark, southeast_asian_mark, joiner, keycap, tag, tag_end, emoji_modifier});
constexpr class_set all_marks = emoji_marks | any_of({text_selector, emoji_selector});

/// A character with the marks and format characters that follow it (rule WB4).
pattern marked(std::initializer_list<word_class> classes, class_set marks = all_marks) {
  return one(any_of(classes)) + any(one(marks));
}

pattern emoji_sequence() {
  const pattern joiners = any(one(joiner));
  const pattern pictograph =
      joiners + marked({emoji, emoji_base, emoji_letter}, emoji_marks) + maybe(one(emoji_selector));
  const pattern toned =
      maybe(joiners + marked({emoji_base}, emoji_marks)) + marked({emoji_modifier}, emoji_marks);
  const pattern element = pictograph | toned;
  const pattern key = marked({ascii_digit, keycap_symbol}, emoji_marks) +
                      maybe(one(emoji_selector)) + marked({keycap}, emoji_marks);
  const pattern flag = marked({regional_indicator}) + marked({regional_indicator});
  return (element + (any(one(joiner) + element) | (some(one(tag)) + one(tag_end)))) | key | flag;
}

/// Where two rules match the same text, the earlier gives the type.
std::vector<std::pair<token_type, pattern>> token_rules() {
  const pattern link = marked({connector});
  const auto run_of = [&link](const pattern& unit, const pattern& between) {
    return unit + any((any(link) | between) + unit);
  };
  const pattern digits =
      run_of(marked({ascii_digit, numeric}), marked({mid_number, mid_either, single_quote}));
  const pattern letters =
      run_of(marked({letter, hebrew_letter, hangul_letter, han_letter, emoji_letter}),
             marked({mid_letter, mid_either, single_quote}));
  const pattern hebrew = marked({hebrew_letter});
  const pattern quoted = hebrew + (marked({single_quote}) | (marked({double_quote}) + hebrew));
  const pattern part = some(marked({katakana})) | some(quoted | digits | letters);
  return {
      {token_type::emoji, emoji_sequence()},
      {token_type::number, any(link) + digits + any(link)},
      {token_type::hangul, some(marked({hangul_letter}))},
      {token_type::katakana, some(marked({katakana}))},
      {token_type::alphanumeric, any(link) + part + any(some(link) + part) + any(link)},
      {token_type::southeast_asian, some(marked({southeast_asian, southeast_asian_mark}))},
      {token_type::ideographic, marked({han, han_letter})},
      {token_type::hiragana, marked({hiragana})},
  };
}

/// Glushkov's construction: each `one` of a pattern is a place, and a state is a set of places.
class automaton_builder {
public:
  void add_rule(token_type type, const pattern& rule) {
    const ends whole = add(rule);
    followers_.front() |= whole.first;
    accepting_.emplace_back(type, whole.last);
  }

  [[nodiscard]] std::vector<word_state> build() const {
    std::vector<place_set> sets{place_set{}, place_set{1}};
    std::vector<word_state> states;
    while (states.size() < sets.size()) {
      const place_set current = sets[states.size()];
      word_state& state = states.emplace_back();
      state.accepts = accepted_type(current);
      const place_set followers = followers_of(current);
      for (std::size_t kind = 0; kind < word_class_count; ++kind) {
        const place_set next = followers & places_of_class_[kind];
        const auto known = std::ranges::find(sets, next);
        state.next[kind] = static_cast<std::uint16_t>(known - sets.begin());
        if (known == sets.end())
          sets.push_back(next);
      }
    }
    return states;
  }

private:
  using place_set = std::bitset<256>;

  /// Where a match of a pattern can begin and end.
  struct ends {
    place_set first;
    place_set last;
    bool can_be_empty = false;
  };

  ends add(const pattern& whole) {
    if (whole.shape == pattern::form::one)
      return add_place(whole.classes);
    const ends head = add(whole.parts.front());
    if (whole.shape == pattern::form::option)
      return {head.first, head.last, true};
    if (whole.shape == pattern::form::repetition) {
      connect(head.last, head.first);
      return head;
    }
    const ends tail = add(whole.parts.back());
    if (whole.shape == pattern::form::choice)
      return {head.first | tail.first, head.last | tail.last,
              head.can_be_empty || tail.can_be_empty};
    connect(head.last, tail.first);
    return {head.can_be_empty ? head.first | tail.first : head.first,
            tail.can_be_empty ? head.last | tail.last : tail.last,
            head.can_be_empty && tail.can_be_empty};
  }

  ends add_place(class_set classes) {
    const place_set only = place_set{}.set(followers_.size());
    followers_.emplace_back();
    for (std::size_t kind = 0; kind < word_class_count; ++kind)
      if ((classes >> kind & 1U) != 0)
        places_of_class_[kind] |= only;
    return {only, only, false};
  }

  void connect(const place_set& from, const place_set& to) {
    for (std::size_t index = 0; index < followers_.size(); ++index)
      if (from[index])
        followers_[index] |= to;
  }

  [[nodiscard]] place_set followers_of(const place_set& current) const {
    place_set followers;
    for (std::size_t index = 0; index < followers_.size(); ++index)
      if (current[index])
        followers |= followers_[index];
    return followers;
  }

  [[nodiscard]] std::optional<token_type> accepted_type(const place_set& current) const {
    for (const auto& [type, last] : accepting_)
      if ((current & last).any())
        return type;
    return std::nullopt;
  }

  /// For each place, those that may come next. The first stands before any character.
  std::vector<place_set> followers_{place_set{}};
  std::array<place_set, word_class_count> places_of_class_;
  std::vector<std::pair<token_type, place_set>> accepting_;
};

}  // namespace

const std::vector<word_state>& word_automaton() {
  static const std::vector<word_state> states = [] {
    automaton_builder builder;
    for (const auto& [type, rule] : token_rules())
      builder.add_rule(type, rule);
    return builder.build();
  }();
  return states;
}

}  // namespace troupe
