#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace troupe {

/// How many code points UTF-8 has.
[[nodiscard]] constexpr std::size_t letter_count(std::string_view text) noexcept {
  std::size_t count = 0;
  for (const char byte : text)
    count += (byte & 0xC0) != 0x80 ? 1 : 0;
  return count;
}

/// Lucene's score for two words of these lengths: 1 if they are equal, and 0 or less if there are
/// as many edits as the shorter has letters.
[[nodiscard]] constexpr float spelling_likeness(std::size_t edits, std::size_t one,
                                                std::size_t other) noexcept {
  const std::size_t shorter = std::max<std::size_t>(std::min(one, other), 1);
  return 1.0F - static_cast<float>(edits) / static_cast<float>(shorter);
}

}  // namespace troupe
