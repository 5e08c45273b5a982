#pragma once

#include <cstdint>
#include <string_view>

namespace troupe {

enum class string_distance : std::uint8_t {
  /// The same as the next, but told by the automaton that finds the terms.
  internal,
  damerau_levenshtein,
  levenshtein,
  jaro_winkler,
  ngram,
};

/// How alike two words are by Lucene's measure of that name. Equal words give 1.
[[nodiscard]] float likeness_by(string_distance measure, std::string_view word,
                                std::string_view other);

}  // namespace troupe
