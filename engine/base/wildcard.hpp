#pragma once

#include <string_view>

namespace troupe {

/// Whether all of `text` matches `pattern`, in which `*` stands for any run of characters.
[[nodiscard]] constexpr bool matches_wildcard(std::string_view pattern,
                                              std::string_view text) noexcept {
  auto star = pattern.find('*');
  if (star == std::string_view::npos)
    return pattern == text;
  if (!text.starts_with(pattern.substr(0, star)))
    return false;
  text.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  while ((star = pattern.find('*')) != std::string_view::npos) {
    const auto found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos)
      return false;
    text.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

}  // namespace troupe
