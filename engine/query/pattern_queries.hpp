#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/automaton.hpp"
#include "engine/query/query_reader.hpp"

// Queries for the terms that fit a pattern. Each function takes a pattern that is analyzed as far
// as it should be, applies a keyword's normalizer, and throws a 400 if the field cannot be
// searched so or the pattern is invalid or too complex.
namespace troupe {

struct pattern_options {
  bool case_insensitive = false;
  term_rewrite rewrite{};
  /// For a regular expression: the optional operators, such as `COMPLEMENT|INTERVAL`.
  std::string_view flags = "ALL";
  std::uint32_t max_states = 10'000;
};

/// How many edits a term may be away from the one that was typed.
class fuzziness {
public:
  /// `0`, `1`, `2`, `AUTO` or `AUTO:3,6`. Throws a 400.
  explicit fuzziness(std::string_view text = "AUTO");

  [[nodiscard]] std::uint32_t edits_for(std::string_view term) const noexcept;

private:
  /// The lengths from which one and two edits are allowed.
  std::size_t one_from_ = 3;
  std::size_t two_from_ = 6;
};

struct fuzzy_options {
  fuzziness edits{};
  std::uint32_t prefix_length = 0;
  std::uint32_t max_expansions = 50;
  bool transpositions = true;
  std::optional<term_rewrite> rewrite{};
};

/// Reads the value of `rewrite` or `fuzzy_rewrite`.
[[nodiscard]] term_rewrite parse_rewrite(std::string_view name);

/// Accepts the terms that `node` chooses among.
[[nodiscard]] automaton spellings_of(const fuzzy_query& node);

/// Normalizes the text between the wildcards and escapes of `pattern`.
[[nodiscard]] std::string normalize_wildcard(std::string_view pattern, const analyzer& normalizer);

/// Throws a 400 if `pattern` is longer than `index.max_regex_length`. `fitting_regexp` does too.
void require_short_regexp(const query_reader& reader, std::string_view pattern);

/// Counts a large automaton as many clauses, so that those of one query are bounded together.
[[nodiscard]] std::shared_ptr<const automaton> admit(query_reader& reader, automaton made);

[[nodiscard]] query starting_with(query_reader& reader, const field_mapping& field,
                                  std::string_view prefix, const pattern_options& options = {});
[[nodiscard]] query fitting_wildcard(query_reader& reader, const field_mapping& field,
                                     std::string_view pattern, const pattern_options& options = {});
[[nodiscard]] query fitting_regexp(query_reader& reader, const field_mapping& field,
                                   std::string_view pattern, const pattern_options& options = {});
[[nodiscard]] query spelled_like(query_reader& reader, const field_mapping& field,
                                 std::string_view term, const fuzzy_options& options);

}  // namespace troupe
