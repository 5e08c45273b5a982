#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "engine/base/automaton/letter_automaton.hpp"

namespace troupe {

/// Both ends are included.
struct letter_range {
  char32_t first;
  char32_t last;
};

/// Regular expressions, each stored once, so that equal numbers mean equal expressions.
///
/// An expression becomes an automaton by derivatives (Brzozowski's, split into alternatives as
/// Antimirov's are): a state is the expression for what may still follow. Complements,
/// intersections and counted repeats then need no automata of their own.
///
/// Any method throws `errors::too_complex` once the pool has done a bounded amount of work.
class expression_pool {
public:
  using id = std::uint32_t;
  static constexpr id nothing = 0;
  static constexpr id empty_text = 1;
  static constexpr id any_text = 2;
  static constexpr id any_letter = 3;
  static constexpr std::uint32_t unbounded = std::numeric_limits<std::uint32_t>::max();

  expression_pool();

  /// One letter in any of the ranges, or with `negated` in none.
  [[nodiscard]] id letter_in(std::vector<letter_range> ranges, bool negated = false);
  [[nodiscard]] id letter(char32_t wanted, bool either_case = false);
  [[nodiscard]] id sequence(id head, id tail);
  [[nodiscard]] id sequence(std::span<const id> parts);
  [[nodiscard]] id either(std::span<const id> choices);
  [[nodiscard]] id both(id left, id right);
  [[nodiscard]] id complement(id unwanted);
  [[nodiscard]] id repeat(id part, std::uint32_t least, std::uint32_t most);

  /// As in Lucene, the states that stand for several alternatives may together hold ten times
  /// `max_states` of them.
  [[nodiscard]] letter_automaton determinize(id whole, std::uint32_t max_states);

private:
  enum class form : std::uint8_t { constant, letters, sequence, either, both, complement, repeat };
  /// Expressions, but the ends of ranges for `letters`, and two counts after that of a `repeat`.
  using operands = absl::InlinedVector<std::uint32_t, 4>;

  struct node {
    form kind;
    bool accepts_empty;
    /// How deep `collect` recurses.
    std::uint32_t height;
    operands parts;
  };

  /// After a letter from `from` up to but not including `to`, `rest` may follow.
  struct step {
    char32_t from;
    char32_t to;
    id rest;
  };

  [[nodiscard]] id store(node made);
  void spend(std::size_t work);

  /// Adds the steps of `head` followed by `tail` that take a letter from `head`.
  void collect(id head, id tail, std::vector<step>& out);
  void collect_both(id left, id right, id tail, std::vector<step>& out);
  /// Ascending steps that cover each letter once.
  [[nodiscard]] std::vector<step> derivatives(id whole);

  std::deque<node> nodes_;
  absl::flat_hash_map<std::pair<form, operands>, id> ids_;
  std::size_t work_ = 0;
};

}  // namespace troupe
