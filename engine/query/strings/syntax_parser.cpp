#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "engine/query/query_reader.hpp"
#include "engine/query/strings/syntax_lexer.hpp"
#include "engine/query/strings/syntax_tree.hpp"

namespace troupe::lucene {
namespace {

/// What lies between the first and the last character.
std::string_view inside(std::string_view text) noexcept {
  return text.substr(1, text.size() - 2);
}

/// Reads the number that follows a caret or a tilde.
std::optional<float> amount_of(const lexeme& mark) noexcept {
  float amount = 0;
  if (absl::SimpleAtof({mark.text.data() + 1, mark.text.size() - 1}, &amount) &&
      std::isfinite(amount))
    return amount;
  return std::nullopt;
}

class parser {
public:
  explicit parser(std::string_view text) noexcept : lexer_(text) {}

  [[nodiscard]] group read_all() {
    if (peek().is == symbol::end)
      return {};
    group all = read_group(0);
    expect(symbol::end, "a term, an operator or the end");
    return all;
  }

private:
  const lexeme& peek(std::size_t distance = 0) {
    while (ahead_size_ <= distance)
      ahead_[ahead_size_++] = lexer_.next();
    return ahead_[distance];
  }

  lexeme take() {
    const lexeme first = peek();
    std::copy(ahead_.begin() + 1, ahead_.end(), ahead_.begin());
    --ahead_size_;
    return first;
  }

  bool take_if(symbol wanted) {
    if (peek().is != wanted)
      return false;
    take();
    return true;
  }

  [[noreturn]] void refuse(const lexeme& found, std::string_view expected) const {
    const std::string what = found.is == symbol::end ? "the end" : fmt::format("[{}]", found.text);
    lexer_.refuse(found.text, fmt::format("expected {} but found {}", expected, what));
  }

  lexeme expect(symbol wanted, std::string_view expected) {
    if (peek().is != wanted)
      refuse(peek(), expected);
    return take();
  }

  group read_group(std::size_t depth) {
    group read;
    do {
      if (++clause_count_ > query_reader::max_clauses)
        lexer_.refuse(peek().text, fmt::format("too many clauses; maxClauseCount is set to {}, "
                                               "which is passed",
                                               query_reader::max_clauses));
      clause& added = read.clauses.emplace_back();
      if (peek().is == symbol::word && continues_run(1))
        added.body = read_run();
      else
        read_clause(added, read.clauses.size() == 1, depth);
    } while (peek().is != symbol::end && peek().is != symbol::close);
    return read;
  }

  /// Whether the lexeme at `distance` is a word that no operator after it lays claim to.
  bool continues_run(std::size_t distance) {
    constexpr std::array claims{symbol::colon, symbol::star, symbol::tilde,
                                symbol::boost, symbol::both, symbol::either};
    return peek(distance).is == symbol::word &&
           std::ranges::find(claims, peek(distance + 1).is) == claims.end();
  }

  word_run read_run() {
    word_run run{lexer_.unescape(take().text)};
    while (continues_run(0))
      run.text.append(1, ' ').append(lexer_.unescape(take().text));
    return run;
  }

  void read_clause(clause& out, bool is_first, std::size_t depth) {
    if (!is_first && take_if(symbol::both))
      out.joined_by = conjunction::both;
    else if (!is_first && take_if(symbol::either))
      out.joined_by = conjunction::either;
    if (take_if(symbol::plus))
      out.marked = modifier::required;
    else if (take_if(symbol::minus))
      out.marked = modifier::prohibited;
    if ((peek().is == symbol::word || peek().is == symbol::star) && peek(1).is == symbol::colon) {
      out.field = lexer_.unescape(take().text);
      take();
    }

    const lexeme first = take();
    if (first.is == symbol::open) {
      if (depth == max_depth)
        lexer_.refuse(first.text, fmt::format("parentheses nest more than {} deep", max_depth));
      out.body = read_group(depth + 1);
      expect(symbol::close, "[)]");
      read_boost(out);
    } else if (first.is == symbol::range_open) {
      out.body = read_range(first);
      read_boost(out);
    } else {
      read_term(first, out);
    }
  }

  bool read_boost(clause& out) {
    if (peek().is != symbol::boost)
      return false;
    const lexeme mark = take();
    const std::optional<float> boost = amount_of(mark);
    if (!boost)
      lexer_.refuse(mark.text, "the boost is too large");
    out.boost = *boost;
    return true;
  }

  /// Reads a boost and a tilde, in either order. Returns the latter, or else `symbol::end`.
  lexeme read_marks(clause& out) {
    const bool has_boost = read_boost(out);
    if (peek().is != symbol::tilde)
      return {};
    const lexeme tilde = take();
    if (!has_boost)
      read_boost(out);
    return tilde;
  }

  void read_term(const lexeme& term, clause& out) {
    switch (term.is) {
      case symbol::word:
      case symbol::bare_operator:
        if (const lexeme tilde = read_marks(out); tilde.is == symbol::tilde)
          out.body = fuzzy_word{lexer_.unescape(term.text), std::string{tilde.text.substr(1)}};
        else
          out.body = word{lexer_.unescape(term.text)};
        return;
      case symbol::quoted:
        out.body = phrase{lexer_.unescape(inside(term.text)), slop_of(read_marks(out))};
        return;
      case symbol::prefix:
        out.body = prefix{lexer_.unescape(term.text.substr(0, term.text.size() - 1))};
        break;
      case symbol::star:
      case symbol::wildcard:
        out.body = wildcard{std::string{term.text}};
        break;
      case symbol::regexp:
        out.body = regexp{std::string{inside(term.text)}};
        break;
      default:
        refuse(term, "a term, a phrase, a range or [(]");
    }
    read_marks(out);  // A pattern is not made fuzzy.
  }

  /// What is no number leaves the default.
  [[nodiscard]] std::optional<std::uint32_t> slop_of(const lexeme& tilde) const {
    const auto amount = tilde.is == symbol::tilde ? amount_of(tilde) : std::nullopt;
    if (!amount)
      return std::nullopt;
    if (*amount <= -1)
      lexer_.refuse(tilde.text, "the slop is negative");
    return static_cast<std::uint32_t>(
        std::clamp<double>(*amount, 0, std::numeric_limits<std::int32_t>::max()));
  }

  range read_range(const lexeme& opening) {
    range read;
    read.lower = {read_bound(), opening.text == "["};
    if (const lexeme middle = take(); middle.text != "TO")
      refuse(middle, "[TO]");
    read.upper.text = read_bound();
    read.upper.inclusive = expect(symbol::range_close, "[]] or [}]").text == "]";
    return read;
  }

  std::string read_bound() {
    if (peek().is == symbol::range_quoted)
      return lexer_.unescape(inside(take().text));
    return lexer_.unescape(expect(symbol::range_word, "a bound").text);
  }

  lexer lexer_;
  std::array<lexeme, 3> ahead_{};
  std::size_t ahead_size_ = 0;
  std::size_t clause_count_ = 0;
};

}  // namespace

group parse(std::string_view text) {
  return parser{text}.read_all();
}

}  // namespace troupe::lucene
