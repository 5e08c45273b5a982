#include "engine/base/automaton.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

using letters = std::u32string_view;

constexpr letters alphabet = U"abcé語😀";

std::string utf8(letters text) {
  std::string bytes;
  for (const char32_t letter : text)
    append_code_point(bytes, letter);
  return bytes;
}

std::u32string random_word(std::mt19937& random, std::size_t longest) {
  std::u32string word(random() % (longest + 1), U'a');
  for (char32_t& letter : word)
    letter = alphabet[std::min(random() % alphabet.size(), random() % alphabet.size())];
  return word;
}

/// Any number above `budget` if it is higher.
std::uint32_t distance(letters one, letters other, bool swaps, std::uint32_t budget) {
  if (one.empty() || other.empty())
    return static_cast<std::uint32_t>(one.size() + other.size());
  if (one[0] == other[0])
    return distance(one.substr(1), other.substr(1), swaps, budget);
  if (budget == 0)
    return 1;
  const auto after = [&](std::size_t left, std::size_t right) {
    return 1 + distance(one.substr(left), other.substr(right), swaps, budget - 1);
  };
  const bool swapped =
      swaps && one.size() > 1 && other.size() > 1 && one[0] == other[1] && one[1] == other[0];
  return std::min({after(1, 0), after(0, 1), after(1, 1), swapped ? after(2, 2) : budget + 1});
}

/// A regular expression, and what it means.
struct expression {
  std::string text;
  std::function<bool(letters)> matches;
};

bool splits(const expression& head, const std::function<bool(letters)>& tail, letters text,
            std::size_t shortest_head) {
  for (std::size_t cut = shortest_head; cut <= text.size(); ++cut)
    if (head.matches(text.substr(0, cut)) && tail(text.substr(cut)))
      return true;
  return false;
}

bool repeats(const expression& part, letters text, std::size_t least, std::size_t most) {
  if (text.empty())
    return least == 0 || part.matches(text);
  const auto rest = [&](letters tail) {
    return repeats(part, tail, least - std::min<std::size_t>(least, 1), most - 1);
  };
  return most > 0 && splits(part, rest, text, least > 0 ? 0 : 1);
}

expression random_letters(std::mt19937& random) {
  const char32_t first = alphabet[random() % alphabet.size()];
  const char32_t last = std::max(first, alphabet[random() % alphabet.size()]);
  const bool negated = random() % 4 == 0;
  return {fmt::format("[{}{}-{}]", negated ? "^" : "", utf8({&first, 1}), utf8({&last, 1})),
          [=](letters text) {
            return text.size() == 1 && (text[0] >= first && text[0] <= last) != negated;
          }};
}

expression random_expression(std::mt19937& random, int depth) {
  if (depth == 0)
    return random_letters(random);
  const expression a = random_expression(random, depth - 1);
  const expression b = random_expression(random, static_cast<int>(random() % depth));
  const std::size_t least = random() % 3;
  const std::size_t most = least + random() % 2;
  switch (random() % 7) {
    case 0:
      return {fmt::format("({}|{})", a.text, b.text),
              [=](letters text) { return a.matches(text) || b.matches(text); }};
    case 1:
      return {fmt::format("({}&{})", a.text, b.text),
              [=](letters text) { return a.matches(text) && b.matches(text); }};
    case 2:
      return {fmt::format("~({})", a.text), [=](letters text) { return !a.matches(text); }};
    case 3:
      return {fmt::format("({})*", a.text), [=](letters text) { return repeats(a, text, 0, 99); }};
    case 4:
      return {fmt::format("({}){{{},{}}}", a.text, least, most),
              [=](letters text) { return repeats(a, text, least, most); }};
    default:
      return {a.text + b.text, [=](letters text) { return splits(a, b.matches, text, 0); }};
  }
}

struct example {
  std::string_view pattern;
  std::vector<std::string_view> accepted;
  std::vector<std::string_view> rejected;
  automaton_options options{};
};

void check(automaton (*make)(std::string_view, const automaton_options&),
           const std::vector<example>& examples) {
  for (const example& each : examples) {
    const automaton made = make(each.pattern, each.options);
    for (const std::string_view text : each.accepted)
      BOOST_TEST(made.accepts(text), each.pattern << " rejects " << text);
    for (const std::string_view text : each.rejected)
      BOOST_TEST(!made.accepts(text), each.pattern << " accepts " << text);
  }
}

std::string refusal_of(const std::string& pattern) {
  try {
    return automaton::from_regexp(pattern).prefix();
  } catch (const error& failure) {
    return failure.status() == 400 ? failure.reason() : "";
  }
}

BOOST_AUTO_TEST_SUITE(automata)

BOOST_AUTO_TEST_CASE(a_regexp_accepts_what_its_operators_mean) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random{seed};
    const expression wanted = random_expression(random, 3);
    const automaton made = automaton::from_regexp(wanted.text);
    for (int trial = 0; trial < 30; ++trial) {
      const std::u32string word = random_word(random, 4);
      if (made.accepts(utf8(word)) != wanted.matches(word))
        BOOST_FAIL("seed " << seed << ": " << wanted.text << " on " << utf8(word));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_spelling_automaton_tells_the_distance) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random{seed};
    const std::u32string word = random_word(random, 7);
    const edit_limits limits{seed % 3, seed % 5 / 3, seed % 4 != 0};
    const automaton made = automaton::from_spelling(utf8(word), limits);
    const letters exact = letters{word}.substr(0, limits.prefix_length);
    for (int trial = 0; trial < 100; ++trial) {
      std::u32string other = word;
      for (int change = trial % 3; change >= 0; --change)
        other.replace(random() % (other.size() + 1), random() % 3, random_word(random, 2));
      const std::uint32_t edits = other.starts_with(exact)
                                      ? distance(word, other, limits.transpositions, 2)
                                      : limits.max_edits + 1;
      const automaton::state end = made.run(made.start(), utf8(other));
      if (made.is_accepting(end) ? made.edits(end) != edits : edits <= limits.max_edits)
        BOOST_FAIL("seed " << seed << ": " << utf8(word) << " and " << utf8(other));
    }
  }
}

BOOST_AUTO_TEST_CASE(regexps_have_lucenes_syntax) {
  check(automaton::from_regexp,
        {{"", {""}, {"a"}},
         {"<8-120>", {"8", "008", "99", "120"}, {"7", "121", ""}},
         {"<08-12>", {"08", "10"}, {"8", "008", "13"}},
         {R"(\d\W[\s_]"a|b"\.)", {"1é a|b."}, {"1a a|b.", "1é a|bc"}},
         {"a@&~(.*z)|#", {"a", "ab語"}, {"az", ""}},
         {"a@<1-2>~&", {"a@<1-2>~&"}, {"a1"}, {.flags = "NONE"}},
         {"*a[]]", {"*a]"}, {"a]"}},
         {"[^a]b[c-d]é", {"xBcé"}, {"Abcé", "xbCé", "xbcÉ"}, {.case_insensitive = true}}});
}

BOOST_AUTO_TEST_CASE(wildcards_and_prefixes_count_code_points) {
  check(automaton::from_wildcard, {{"a?c*", {"a語c", "abc😀"}, {"ac", "a語語c"}},
                                   {R"(\*\?\)", {R"(*?\)"}, {R"(a?\)"}},
                                   {"*ab", {"AB", "aAb"}, {"aba"}, {.case_insensitive = true}},
                                   {"\\ab", {"aB"}, {"Ab"}, {.case_insensitive = true}}});
  check(automaton::from_prefix, {{"a*", {"a*", "A*é"}, {"ab"}, {.case_insensitive = true}}});
}

BOOST_AUTO_TEST_CASE(it_knows_how_its_texts_begin_and_end) {
  const automaton made = automaton::from_regexp("ab(c|d).*(xing|yING)");
  BOOST_TEST(made.prefix() == "ab");
  BOOST_TEST(made.ending(5) == "ing");
  BOOST_TEST(!made.is_prefix());
  BOOST_TEST(automaton::from_wildcard("ab**").is_prefix());
  BOOST_TEST(automaton::from_regexp("(ab)+").longest_match("ababa").value_or(0) == 4U);
}

BOOST_AUTO_TEST_CASE(bad_and_explosive_patterns_are_refused) {
  const std::vector<std::pair<std::string, std::string_view>> cases{
      {"(ab", "expected ')' at position 3"},
      {"a)", "end-of-string expected at position 1"},
      {"a|", "unexpected end-of-string"},
      {"a{3,2}", "out of order"},
      {"[b-a]", "invalid range"},
      {R"(\q)", "invalid character class"},
      {"<1-x>", "interval syntax error"},
      {".*a.{20}", "more than 10000 effort"},
      {"a{2000000000}", "steps"},
      {std::string(100'000, '('), "nested"},
      {"a" + std::string(100'000, '+'), "nested"}};
  for (const auto& [pattern, reason] : cases)
    BOOST_TEST(refusal_of(pattern).find(reason) != std::string::npos, pattern.substr(0, 20));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
