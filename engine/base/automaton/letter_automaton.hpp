#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.hpp"

namespace troupe {

struct edit_limits;

namespace errors {
inline constexpr error_kind too_complex{"too_complex_to_determinize_exception", 400};
}

/// No letter is this high. It is as far as four bytes of UTF-8 reach.
inline constexpr char32_t letter_end = 0x20'0000;

/// As `next_code_point`, but safe for bytes that are not UTF-8.
[[nodiscard]] char32_t next_letter(std::string_view text, std::size_t& offset) noexcept;
/// The code points of `text`, or its bytes.
[[nodiscard]] std::u32string letters_of(std::string_view text, bool as_bytes = false);

/// The same letter of ASCII in the other case. Any other is its own.
[[nodiscard]] constexpr char32_t other_case(char32_t letter) noexcept {
  const char32_t lower = letter | 0x20U;
  return lower >= 'a' && lower <= 'z' ? letter ^ 0x20U : letter;
}

/// A deterministic automaton over letters, on its way to becoming an `automaton` over bytes. It is
/// written a state at a time, in the order of their numbers.
class letter_automaton {
public:
  using state = std::uint32_t;
  static constexpr state dead = 0;
  static constexpr state start = 1;
  static constexpr int rejecting = -1;

  /// For the letters from `from` up to the next edge's, or to `letter_end`.
  struct edge {
    char32_t from;
    state to;
  };

  letter_automaton() { begin_state(rejecting); }

  /// Adds a state from which all letters lead to `otherwise`.
  void begin_state(int edits, state otherwise = dead);
  /// In the last state, redirects `from` and all higher letters. Calls ascend.
  void lead_from(char32_t from, state to);
  /// The same for one letter.
  void lead(char32_t letter, state to);

  /// Redirects to `dead` whatever cannot lead to acceptance.
  void drop_hopeless();

  [[nodiscard]] state state_count() const noexcept { return static_cast<state>(edits_.size()); }
  /// Negative unless the state accepts.
  [[nodiscard]] int edits(state at) const noexcept { return edits_[at]; }
  /// The first is from letter 0.
  [[nodiscard]] std::span<const edge> edges(state from) const noexcept;

  /// About how many microseconds went into it.
  std::size_t effort = 0;

private:
  std::vector<std::int8_t> edits_;
  std::vector<std::size_t> first_edges_;
  std::vector<edge> edges_;
};

/// Labels each accepting state with its distance from `word`.
[[nodiscard]] letter_automaton spelling_automaton(std::string_view word, const edit_limits& limits);

}  // namespace troupe
