#pragma once

#include <algorithm>
#include <string_view>

namespace troupe {

/// Returns the part of `text` before the first `separator`, or all of it, and removes both.
constexpr std::string_view take_until(char separator, std::string_view& text) noexcept {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

}  // namespace troupe
