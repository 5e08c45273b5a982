#pragma once

#include <cstddef>
#include <cstdint>

namespace troupe {

/// The part that a character plays in word breaking. Most are values of Unicode's `Word_Break`
/// property; a character with two roles has a class of its own.
enum class word_class : std::uint8_t {
  other,
  letter,
  hebrew_letter,
  hangul_letter,
  han_letter,
  emoji_letter,
  ascii_digit,
  numeric,
  katakana,
  hiragana,
  han,
  southeast_asian,
  southeast_asian_mark,
  mid_letter,
  mid_number,
  mid_either,
  single_quote,
  double_quote,
  connector,
  mark,
  joiner,
  text_selector,
  emoji_selector,
  keycap_symbol,
  keycap,
  tag,
  tag_end,
  regional_indicator,
  emoji,
  emoji_base,
  emoji_modifier,
};

inline constexpr std::size_t word_class_count = 32;

/// By Unicode 12.1, as in Lucene. Any thread may call.
[[nodiscard]] word_class word_class_of(char32_t code_point) noexcept;

}  // namespace troupe
