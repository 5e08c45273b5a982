#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/base/automaton/letter_automaton.hpp"

namespace troupe {

struct byte_edge {
  letter_automaton::state from;
  letter_automaton::state to;
  /// Both are included.
  std::uint8_t first;
  std::uint8_t last;
};

/// A `letter_automaton` that reads its letters a byte at a time. States keep their numbers, and
/// those in the middle of a letter come after them.
struct byte_edges {
  /// In no order. Those that lead to `dead` are left out.
  std::vector<byte_edge> edges;
  std::size_t state_count = 0;
};

[[nodiscard]] byte_edges spell_out(const letter_automaton& letters, bool letters_are_bytes);

}  // namespace troupe
