#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace troupe::lucene {

enum class symbol : std::uint8_t {
  end,
  both,
  either,
  plus,
  /// Also `NOT` and `!`.
  minus,
  open,
  close,
  colon,
  /// A lone `*`.
  star,
  word,
  /// A `+`, `-` or `!` before white space, which is searched for like a word.
  bare_operator,
  prefix,
  wildcard,
  regexp,
  quoted,
  /// A caret and its number.
  boost,
  /// A tilde and what follows it.
  tilde,
  range_open,
  range_word,
  range_quoted,
  range_close,
};

struct lexeme {
  symbol is = symbol::end;
  /// As written: a part of the query string.
  std::string_view text{};
};

/// Splits a query string, which it borrows. Its methods throw a 400 that says where the mistake is.
class lexer {
public:
  explicit lexer(std::string_view text) noexcept : text_(text) {}

  [[nodiscard]] lexeme next();

  /// Resolves the escapes in a part of the query string, `\u00e9` among them.
  [[nodiscard]] std::string unescape(std::string_view part) const;

  /// `place` is a part of the query string that begins at the mistake.
  [[noreturn]] void refuse(std::string_view place, std::string_view why) const;

private:
  [[nodiscard]] std::string_view rest() const noexcept { return text_.substr(offset_); }
  lexeme take(symbol kind, std::size_t size) noexcept;

  [[nodiscard]] lexeme next_in_range();
  [[nodiscard]] lexeme next_word();
  [[nodiscard]] lexeme next_boost();
  [[nodiscard]] lexeme next_quoted();
  /// Where the word that goes on at `from` in the rest ends.
  [[nodiscard]] std::size_t word_end(std::size_t from, bool takes_wildcards) const;
  [[nodiscard]] char32_t code_unit(std::string_view escape) const;

  std::string_view text_;
  std::size_t offset_ = 0;
  bool is_in_range_ = false;
};

}  // namespace troupe::lucene
