#pragma once

#include <charconv>
#include <string_view>

namespace troupe {

[[nodiscard]] constexpr bool is_digit(char character) noexcept {
  return character >= '0' && character <= '9';
}

/// False unless all of `text` spells a number that fits in `number`.
template <class Number>
[[nodiscard]] bool read_whole(std::string_view text, Number& number) noexcept {
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  return result.ec == std::errc{} && result.ptr == end;
}

}  // namespace troupe
