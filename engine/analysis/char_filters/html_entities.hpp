#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace troupe {

struct html_entity {
  char32_t code_point;
  /// In bytes, from its `&` to its `;`.
  std::size_t size;
};

/// The reference that `text` begins with: a name from HTML 4, or a number. At the end of the text
/// it needs no `;`.
[[nodiscard]] std::optional<html_entity> read_html_entity(std::string_view text);

}  // namespace troupe
