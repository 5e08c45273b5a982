#include "engine/query/strings/syntax_lexer.hpp"

#include <algorithm>
#include <charconv>

#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"
#include "engine/query/strings/syntax_tree.hpp"

namespace troupe::lucene {
namespace {

constexpr std::string_view ideographic_space = "\u3000";
constexpr std::size_t unicode_escape_size = 6;

/// The size of the white space character that `text` begins with, or 0.
std::size_t space_size(std::string_view text) noexcept {
  if (text.starts_with(ideographic_space))
    return ideographic_space.size();
  const char first = text.empty() ? '\0' : text[0];
  return first == ' ' || first == '\t' || first == '\n' || first == '\r' ? 1 : 0;
}

bool is_one_of(char letter, std::string_view set) noexcept {
  return set.find(letter) != std::string_view::npos;
}

/// The size of the longest first part of `text` that lies between two of its first character, in
/// which that character comes only after a backslash. 0 if there is none.
std::size_t delimited_size(std::string_view text) noexcept {
  std::size_t size = 0;
  for (std::size_t at = text.find(text[0], 1); at != std::string_view::npos;
       at = text.find(text[0], at + 1)) {
    size = at + 1;
    if (text[at - 1] != '\\')
      break;
  }
  return size;
}

std::size_t digits_end(std::string_view text, std::size_t from) noexcept {
  return std::min(text.find_first_not_of("0123456789", from), text.size());
}

symbol kind_of_plain(std::string_view word) noexcept {
  if (word == "AND" || word == "&&")
    return symbol::both;
  if (word == "OR" || word == "||")
    return symbol::either;
  return word == "NOT" ? symbol::minus : symbol::word;
}

bool is_surrogate(char32_t unit, char32_t first) noexcept {
  return unit >= first && unit < first + 0x400;
}

}  // namespace

lexeme lexer::take(symbol kind, std::size_t size) noexcept {
  offset_ += size;
  return {kind, text_.substr(offset_ - size, size)};
}

lexeme lexer::next() {
  while (const std::size_t size = space_size(rest()))
    offset_ += size;
  if (rest().empty())
    return take(symbol::end, 0);
  if (is_in_range_)
    return next_in_range();
  switch (rest()[0]) {
    case '+':
    case '-':
    case '!':
      if (space_size(rest().substr(1)) > 0)
        return take(symbol::bare_operator, 1);
      return take(rest()[0] == '+' ? symbol::plus : symbol::minus, 1);
    case '(':
      return take(symbol::open, 1);
    case ')':
      return take(symbol::close, 1);
    case ':':
      return take(symbol::colon, 1);
    case '^':
      return next_boost();
    case '~':
      return take(symbol::tilde, word_end(1, false));
    case '"':
      return next_quoted();
    case '/':
      if (const std::size_t size = delimited_size(rest()))
        return take(symbol::regexp, size);
      refuse(rest(), "no [/] closes the regular expression that begins");
    case '[':
    case '{':
      is_in_range_ = true;
      return take(symbol::range_open, 1);
    case ']':
    case '}':
      return take(symbol::range_close, 1);
    default:
      return next_word();
  }
}

lexeme lexer::next_in_range() {
  const std::string_view text = rest();
  if (is_one_of(text[0], "]}")) {
    is_in_range_ = false;
    return take(symbol::range_close, 1);
  }
  const std::size_t plain = std::min(text.find_first_of(" \t\n\r]}"), text.size());
  const std::size_t quoted = text[0] == '"' ? delimited_size(text) : 0;
  return quoted > 2 && quoted >= plain ? take(symbol::range_quoted, quoted)
                                       : take(symbol::range_word, plain);
}

std::size_t lexer::word_end(std::size_t from, bool takes_wildcards) const {
  const std::string_view text = rest();
  const std::string_view stops = takes_wildcards ? "!():^[]\"{}~/" : "!():^[]\"{}~/*?";
  std::size_t end = from;
  while (end < text.size() && !is_one_of(text[end], stops) && space_size(text.substr(end)) == 0) {
    if (text[end] == '\\' && ++end == text.size())
      refuse(text.substr(end - 1), "nothing follows the escape character");
    ++end;
  }
  return end;
}

lexeme lexer::next_word() {
  const std::size_t plain = word_end(0, false);
  const std::string_view whole = rest().substr(0, word_end(plain, true));
  if (whole.size() == plain)
    return take(kind_of_plain(whole), plain);
  if (whole.substr(plain) != "*")
    return take(symbol::wildcard, whole.size());
  return take(plain == 0 ? symbol::star : symbol::prefix, whole.size());
}

lexeme lexer::next_boost() {
  const std::string_view text = rest();
  std::size_t end = digits_end(text, 1);
  if (end == 1)
    refuse(text.substr(1), "expected a number after [^]");
  if (text.substr(end).starts_with('.') && digits_end(text, end + 1) > end + 1)
    end = digits_end(text, end + 1);
  return take(symbol::boost, end);
}

lexeme lexer::next_quoted() {
  const std::string_view text = rest();
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1)
    if (text[at] == '"')
      return take(symbol::quoted, at + 1);
  refuse(text, "no [\"] closes the phrase that begins");
}

char32_t lexer::code_unit(std::string_view escape) const {
  const std::string_view digits = escape.substr(2, unicode_escape_size - 2);
  std::uint16_t unit = 0;
  const char* stop = std::from_chars(digits.begin(), digits.end(), unit, 16).ptr;
  if (stop != digits.begin() + (unicode_escape_size - 2))
    refuse(escape, "expected four hexadecimal digits in the escape");
  return unit;
}

std::string lexer::unescape(std::string_view part) const {
  constexpr char32_t high = 0xD800;
  constexpr char32_t low = 0xDC00;
  std::string plain;
  for (std::size_t at = part.find('\\'); at != std::string_view::npos; at = part.find('\\')) {
    plain += part.substr(0, at);
    part.remove_prefix(at);
    if (part.size() == 1)
      refuse(part, "nothing follows the escape character");
    if (part[1] != 'u') {
      plain += part[1];
      part.remove_prefix(2);
      continue;
    }
    char32_t letter = code_unit(part);
    part.remove_prefix(unicode_escape_size);
    if (is_surrogate(letter, high) && part.starts_with("\\u") &&
        is_surrogate(code_unit(part), low)) {
      letter = 0x10000 + ((letter - high) << 10) + (code_unit(part) - low);
      part.remove_prefix(unicode_escape_size);
    }
    const bool is_unpaired = is_surrogate(letter, high) || is_surrogate(letter, low);
    append_code_point(plain, is_unpaired ? U'\uFFFD' : letter);
  }
  plain += part;
  return plain;
}

void lexer::refuse(std::string_view place, std::string_view why) const {
  const std::string_view before{text_.data(), place.data()};
  const std::string_view on_line = before.substr(before.rfind('\n') + 1);
  const std::string where =
      fmt::format("{} at line {}, column {}", why, std::ranges::count(before, '\n') + 1,
                  utf16_size(on_line) + 1);
  throw error{errors::query_shard, "Failed to parse query [{}]: {}", text_, where}.caused_by(
      {errors::parse, "Cannot parse '{}': {}", text_, where});
}

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (is_one_of(letter, "\\+-!():^[]\"{}~*?|&/"))
      escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace troupe::lucene
