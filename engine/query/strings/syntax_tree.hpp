#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// A text in Lucene's query syntax, as a tree that knows nothing of mappings. Escapes are resolved,
// but for those of wildcards and regular expressions.
//
//   group  := clause ([AND | OR] clause)*
//   clause := [+ | - | NOT] [field :] (term | phrase | range | "(" group ")") [^boost] [~amount]
namespace troupe::lucene {

/// How deep parentheses may nest, in either query language.
inline constexpr std::size_t max_depth = 128;
inline constexpr std::size_t max_bytes = 1 << 20;

struct word {
  std::string text;
};

/// Words with no operator between them, joined by spaces. They are analyzed together, so that a
/// synonym or a keyword may span several.
struct word_run {
  std::string text;
};

struct fuzzy_word {
  std::string text;
  /// What follows the tilde. May be empty.
  std::string edits;
};

struct phrase {
  std::string text;
  std::optional<std::uint32_t> slop;
};

struct prefix {
  std::string text;
};

struct wildcard {
  std::string pattern;
};

struct regexp {
  std::string pattern;
};

struct range_end {
  /// `*` leaves it open.
  std::string text = "*";
  bool inclusive = true;
};

struct range {
  range_end lower;
  range_end upper;
};

struct clause;

struct group {
  std::vector<clause> clauses;
};

enum class conjunction : std::uint8_t { none, both, either };
enum class modifier : std::uint8_t { none, required, prohibited };

struct clause {
  /// What stands between it and the clause before.
  conjunction joined_by = conjunction::none;
  modifier marked = modifier::none;
  /// Without one, it has that of the group around it.
  std::optional<std::string> field;
  std::variant<word, word_run, fuzzy_word, phrase, prefix, wildcard, regexp, range, group> body;
  float boost = 1;
};

/// Throws `errors::query_shard` with the line and column of a mistake. White space alone gives a
/// group without clauses.
[[nodiscard]] group parse(std::string_view text);

/// `text` with a backslash before each character that has a meaning.
[[nodiscard]] std::string escape(std::string_view text);

}  // namespace troupe::lucene
