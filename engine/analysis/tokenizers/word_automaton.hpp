#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/analysis/token_list.hpp"
#include "engine/analysis/tokenizers/word_class.hpp"

namespace troupe {

/// A state of the deterministic automaton that recognises the standard tokenizer's tokens.
struct word_state {
  static constexpr std::uint16_t dead = 0;
  static constexpr std::uint16_t start = 1;

  std::array<std::uint16_t, word_class_count> next{};
  /// The type of the token that may end here.
  std::optional<token_type> accepts;
};

/// Compiled on first use from the word-break rules of UAX #29 and the emoji sequences of UTS #51,
/// as Lucene reads them.
[[nodiscard]] const std::vector<word_state>& word_automaton();

}  // namespace troupe
