#pragma once

#include <string>
#include <string_view>

namespace troupe {

/// Martin Porter's algorithm of 1980, with the changes that his own programs make: `bli` and `logi`
/// have rules, and words of two letters stay. Snowball's `porter` lacks those.
template <class Letter>
void porter_stem(std::basic_string<Letter>& word);

/// If not, the word is its own stem.
[[nodiscard]] constexpr bool may_end_porter_suffix(char last) noexcept {
  constexpr unsigned letters = [] {
    unsigned bits = 0;
    for (const char letter : std::string_view{"cdegilmnrstuy"})
      bits |= 1U << (letter - 'a');
    return bits;
  }();
  return last >= 'a' && last <= 'z' && (letters >> (last - 'a') & 1U) != 0;
}

}  // namespace troupe
