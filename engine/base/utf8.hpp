#pragma once

#include <bit>
#include <cstddef>
#include <string>
#include <string_view>

// All of these take valid UTF-8.
namespace troupe {

/// Decodes the character at `offset` and moves past it.
[[nodiscard]] inline char32_t next_code_point(std::string_view text, std::size_t& offset) noexcept {
  const auto lead = static_cast<unsigned char>(text[offset++]);
  if (lead < 0x80)
    return lead;
  const int size = std::countl_one(lead);
  char32_t code_point = lead & (0x7FU >> size);
  for (int read = 1; read < size && offset < text.size(); ++read)
    code_point = code_point << 6 | (static_cast<unsigned char>(text[offset++]) & 0x3FU);
  return code_point;
}

inline void append_code_point(std::string& out, char32_t code_point) {
  if (code_point < 0x80) {
    out += static_cast<char>(code_point);
    return;
  }
  int trailing = 1 + static_cast<int>(code_point >= 0x800) + static_cast<int>(code_point > 0xFFFF);
  out += static_cast<char>(0xFF80U >> trailing | code_point >> (6 * trailing));
  while (trailing-- > 0)
    out += static_cast<char>(0x80U | (code_point >> (6 * trailing) & 0x3FU));
}

/// Elasticsearch measures lengths and offsets in UTF-16 code units.
[[nodiscard]] constexpr std::size_t utf16_size(char32_t code_point) noexcept {
  return code_point > 0xFFFF ? 2 : 1;
}

[[nodiscard]] inline std::size_t utf16_size(std::string_view text) noexcept {
  std::size_t size = 0;
  for (std::size_t offset = 0; offset < text.size();)
    size += utf16_size(next_code_point(text, offset));
  return size;
}

}  // namespace troupe
