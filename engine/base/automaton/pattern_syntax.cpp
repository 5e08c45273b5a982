#include "engine/base/automaton/pattern_syntax.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/split.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

using id = expression_pool::id;

constexpr std::size_t max_depth = 500;

/// Lucene's numbers for the optional operators.
enum operator_flag : unsigned {
  intersection_flag = 0x01,
  complement_flag = 0x02,
  empty_flag = 0x04,
  any_string_flag = 0x08,
  named_automaton_flag = 0x10,
  interval_flag = 0x20,
  all_flags = 0xFF,
};

struct named_flag {
  std::string_view name;
  unsigned bits;
};

constexpr auto flag_names = std::to_array<named_flag>({{"NONE", 0},
                                                       {"INTERSECTION", intersection_flag},
                                                       {"COMPLEMENT", complement_flag},
                                                       {"EMPTY", empty_flag},
                                                       {"ANYSTRING", any_string_flag},
                                                       {"INTERVAL", interval_flag},
                                                       {"ALL", all_flags}});

unsigned parse_flags(std::string_view flags) {
  unsigned bits = flags.empty() ? unsigned{all_flags} : 0U;
  while (!flags.empty()) {
    const std::string_view written = take_until('|', flags);
    const std::string name = absl::AsciiStrToUpper(std::string{written});
    const auto* flag = std::ranges::find(flag_names, name, &named_flag::name);
    if (flag != flag_names.end())
      bits |= flag->bits;
    else if (!written.empty())
      throw error{errors::illegal_argument, "Unknown regexp flag [{}]", written};
  }
  return bits;
}

std::optional<std::uint32_t> to_count(std::string_view digits) noexcept {
  std::int32_t number = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, problem] = std::from_chars(digits.data(), end, number);
  if (problem != std::errc{} || stop != end || number < 0)
    return std::nullopt;
  return number;
}

/// The numerals from `low` to `high`, which have as many digits.
id numerals_between(std::string_view low, std::string_view high, expression_pool& pool) {
  if (low.empty())
    return expression_pool::empty_text;
  const auto led_by = [&pool](int first, int last, id rest) {
    if (first > last)
      return expression_pool::nothing;
    return pool.sequence(
        pool.letter_in({{static_cast<char32_t>(first), static_cast<char32_t>(last)}}), rest);
  };
  if (low[0] == high[0])
    return led_by(low[0], low[0], numerals_between(low.substr(1), high.substr(1), pool));
  const auto more = static_cast<std::uint32_t>(low.size() - 1);
  const std::string zeros(more, '0');
  const std::string nines(more, '9');
  const id any_digits = pool.repeat(pool.letter_in({{'0', '9'}}), more, more);
  if (low.substr(1) == zeros && high.substr(1) == nines)
    return led_by(low[0], high[0], any_digits);
  return pool.either(
      std::array{led_by(low[0], low[0], numerals_between(low.substr(1), nines, pool)),
                 led_by(low[0] + 1, high[0] - 1, any_digits),
                 led_by(high[0], high[0], numerals_between(zeros, high.substr(1), pool))});
}

/// Numerals of `width` digits or, if that is zero, with any number of leading zeros.
id numeric_interval(std::uint32_t low, std::uint32_t high, std::size_t width,
                    expression_pool& pool) {
  const std::size_t digits = std::to_string(high).size();
  const auto padded = [&](std::uint32_t from, std::uint32_t to, std::size_t size) {
    return numerals_between(fmt::format("{:0{}}", from, size), fmt::format("{:0{}}", to, size),
                            pool);
  };
  const id zero = pool.letter('0');
  if (width > 0) {
    const auto zeros = static_cast<std::uint32_t>(width - digits);
    return pool.sequence(pool.repeat(zero, zeros, zeros), padded(low, high, digits));
  }
  std::vector<id> sizes;
  std::uint64_t greatest = 9;
  for (std::size_t size = 1; size <= digits; ++size, greatest = greatest * 10 + 9)
    if (low <= greatest)
      sizes.push_back(padded(low, std::min<std::uint64_t>(high, greatest), size));
  return pool.sequence(pool.repeat(zero, 0, expression_pool::unbounded), pool.either(sizes));
}

/// The letters of `\d`, `\s`, `\w` or their opposites. Empty for any other name.
std::vector<letter_range> named_class(char32_t name) {
  constexpr char32_t last = letter_end - 1;
  switch (name) {
    case 'd':
      return {{'0', '9'}};
    case 'D':
      return {{0, '0' - 1}, {'9' + 1, last}};
    case 's':
      return {{'\t', '\n'}, {'\r', '\r'}, {' ', ' '}};
    case 'S':
      return {{0, '\t' - 1}, {'\n' + 1, '\r' - 1}, {'\r' + 1, ' ' - 1}, {' ' + 1, last}};
    case 'w':
      return {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
    case 'W':
      return {{0, '0' - 1}, {'9' + 1, 'A' - 1}, {'Z' + 1, '_' - 1}, {'`', '`'}, {'z' + 1, last}};
    default:
      return {};
  }
}

/// From the loosest operator to the tightest: `|`, `&`, juxtaposition, repeats, `~`. Where an
/// operand must stand, a character that cannot begin one stands for itself.
class regexp_parser {
public:
  regexp_parser(std::string_view pattern, const automaton_options& options, expression_pool& pool)
      : pattern_(pattern),
        flags_(parse_flags(options.flags)),
        either_case_(options.case_insensitive),
        pool_(pool) {}

  id parse() {
    const id whole = pattern_.empty() ? expression_pool::empty_text : alternatives();
    if (!at_end())
      refuse("end-of-string expected");
    return whole;
  }

private:
  [[noreturn]] void refuse(std::string_view what) const {
    throw error{errors::illegal_argument, "{} at position {}", what,
                utf16_size(pattern_.substr(0, at_))};
  }

  [[nodiscard]] bool at_end() const noexcept { return at_ >= pattern_.size(); }

  [[nodiscard]] bool sees(char symbol, unsigned flag = 0) const noexcept {
    return !at_end() && pattern_[at_] == symbol && (flag == 0 || (flags_ & flag) != 0);
  }

  bool accept(char symbol, unsigned flag = 0) noexcept {
    const bool seen = sees(symbol, flag);
    at_ += seen ? 1 : 0;
    return seen;
  }

  void expect(char symbol) {
    if (!accept(symbol))
      refuse(fmt::format("expected '{}'", symbol));
  }

  /// Passes `closer`, and returns what came before it.
  std::string_view text_up_to(char closer) {
    const std::size_t from =
        std::exchange(at_, std::min(pattern_.find(closer, at_), pattern_.size()));
    expect(closer);
    return pattern_.substr(from, at_ - 1 - from);
  }

  id alternatives() {
    std::vector<id> choices{intersection()};
    while (accept('|'))
      choices.push_back(intersection());
    return pool_.either(choices);
  }

  id intersection() {
    id common = juxtaposition();
    while (accept('&', intersection_flag))
      common = pool_.both(common, juxtaposition());
    return common;
  }

  id juxtaposition() {
    std::vector<id> parts{repeats()};
    while (!at_end() && !sees(')') && !sees('|') && !sees('&', intersection_flag))
      parts.push_back(repeats());
    return pool_.sequence(parts);
  }

  id repeats() {
    bool is_complement = false;
    while (accept('~', complement_flag))
      is_complement = !is_complement;
    id part = is_complement ? pool_.complement(operand()) : operand();
    for (;;) {
      if (accept('?'))
        part = pool_.repeat(part, 0, 1);
      else if (accept('*'))
        part = pool_.repeat(part, 0, expression_pool::unbounded);
      else if (accept('+'))
        part = pool_.repeat(part, 1, expression_pool::unbounded);
      else if (accept('{'))
        part = counted(part);
      else
        return part;
    }
  }

  std::uint32_t count() {
    const std::size_t from = at_;
    at_ = std::min(pattern_.find_first_not_of("0123456789", at_), pattern_.size());
    const std::optional<std::uint32_t> number = to_count(pattern_.substr(from, at_ - from));
    if (!number)
      refuse("integer expected");
    return *number;
  }

  id counted(id part) {
    const std::uint32_t least = count();
    std::uint32_t most = least;
    if (accept(','))
      most = sees('}') ? expression_pool::unbounded : count();
    expect('}');
    if (most < least)
      throw error{errors::illegal_argument, "invalid repetition range(out of order): {}..{}", least,
                  most};
    return pool_.repeat(part, least, most);
  }

  id operand() {
    if (accept('['))
      return letter_class();
    if (accept('('))
      return group();
    if (accept('"'))
      return quoted();
    if (accept('<', interval_flag))
      return interval();
    if (accept('.'))
      return expression_pool::any_letter;
    if (accept('#', empty_flag))
      return expression_pool::nothing;
    if (accept('@', any_string_flag))
      return expression_pool::any_text;
    if (std::vector<letter_range> named = escaped_class(); !named.empty())
      return pool_.letter_in(std::move(named));
    return pool_.letter(letter(), either_case_);
  }

  id group() {
    if (accept(')'))
      return expression_pool::empty_text;
    if (++depth_ > max_depth)
      refuse(fmt::format("groups are nested more than [{}] deep", max_depth));
    const id inner = alternatives();
    expect(')');
    --depth_;
    return inner;
  }

  id quoted() {
    std::vector<id> parts;
    for (const char32_t each : letters_of(text_up_to('"')))
      parts.push_back(pool_.letter(each, either_case_));
    return pool_.sequence(parts);
  }

  id interval() {
    std::string_view second = text_up_to('>');
    if (second.find('-') == std::string_view::npos && (flags_ & named_automaton_flag) != 0)
      throw error{errors::illegal_argument, "'{}' not found", second};
    const std::string_view first = take_until('-', second);
    const std::optional<std::uint32_t> one = to_count(first);
    const std::optional<std::uint32_t> other = to_count(second);
    if (!one || !other) {
      --at_;
      refuse("interval syntax error");
    }
    return numeric_interval(std::min(*one, *other), std::max(*one, *other),
                            first.size() == second.size() ? first.size() : 0, pool_);
  }

  id letter_class() {
    const bool negated = accept('^');
    std::vector<letter_range> ranges;
    do
      add_class_member(ranges);
    while (!at_end() && !sees(']'));
    expect(']');
    return pool_.letter_in(std::move(ranges), negated);
  }

  void add_class_member(std::vector<letter_range>& ranges) {
    if (const std::vector<letter_range> named = escaped_class(); !named.empty()) {
      ranges.insert(ranges.end(), named.begin(), named.end());
      return;
    }
    const char32_t first = letter();
    if (!accept('-')) {
      const char32_t other = either_case_ ? other_case(first) : first;
      ranges.insert(ranges.end(), {{first, first}, {other, other}});
      return;
    }
    const char32_t last = letter();
    if (first > last)
      throw error{errors::illegal_argument, "invalid range: from ({}) cannot be > to ({})",
                  std::uint32_t{first}, std::uint32_t{last}};
    ranges.push_back({first, last});
  }

  /// Reads a class such as `\d`, if one comes next.
  std::vector<letter_range> escaped_class() {
    if (!sees('\\') || at_ + 1 == pattern_.size() || !absl::ascii_isalpha(pattern_[at_ + 1]))
      return {};
    const char name = pattern_[at_ + 1];
    at_ += 2;
    std::vector<letter_range> named = named_class(name);
    if (named.empty())
      throw error{errors::illegal_argument, "invalid character class \\{}", name};
    return named;
  }

  char32_t letter() {
    accept('\\');
    if (at_end())
      throw error{errors::illegal_argument, "unexpected end-of-string"};
    return next_letter(pattern_, at_);
  }

  std::string_view pattern_;
  unsigned flags_;
  bool either_case_;
  expression_pool& pool_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

void check_regexp_flags(std::string_view flags) {
  parse_flags(flags);
}

std::string regexp_flags_of(std::int64_t bits) {
  std::string flags;
  for (const named_flag& flag : flag_names)
    if ((bits & flag.bits) == flag.bits)
      flags.append(flag.name).append("|");
  return flags;
}

id parse_regexp(std::string_view pattern, const automaton_options& options, expression_pool& pool) {
  return regexp_parser{pattern, options, pool}.parse();
}

id parse_wildcard(std::string_view pattern, const automaton_options& options,
                  expression_pool& pool) {
  std::vector<id> parts;
  for (std::size_t at = 0; at < pattern.size();) {
    char32_t letter = next_letter(pattern, at);
    if (letter == '*' || letter == '?') {
      parts.push_back(letter == '*' ? expression_pool::any_text : expression_pool::any_letter);
      continue;
    }
    const bool is_escaped = letter == '\\' && at < pattern.size();
    if (is_escaped)
      letter = next_letter(pattern, at);
    parts.push_back(pool.letter(letter, options.case_insensitive && !is_escaped));
  }
  return pool.sequence(parts);
}

}  // namespace troupe
