#include "engine/analysis/tokenizers/word_class.hpp"

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <array>
#include <atomic>
#include <optional>

namespace troupe {
namespace {

using enum word_class;

struct class_range {
  UChar32 first;
  UChar32 last;
  word_class kind;
};

/// Characters that emoji sequences name one by one, then those that Unicode moved after 12.1.
constexpr auto exceptions = std::to_array<class_range>({
    {'0', '9', ascii_digit},
    {'#', '#', keycap_symbol},
    {'*', '*', keycap_symbol},
    {0x20E3, 0x20E3, keycap},
    {0xFE0E, 0xFE0E, text_selector},
    {0xFE0F, 0xFE0F, emoji_selector},
    {0x1F3FB, 0x1F3FF, emoji_modifier},
    {0xE0020, 0xE007E, tag},
    {0xE007F, 0xE007F, tag_end},

    {0x02E5, 0x02EB, other},
    {0x055A, 0x055A, other},
    {0x055F, 0x055F, other},
    {0x058A, 0x058A, other},
    {0xA708, 0xA716, other},
    {0x16FE2, 0x16FE2, other},
    {0x16FE3, 0x16FE3, letter},
    {0x1FB00, 0x1FBFF, emoji},
});

bool has(UChar32 code_point, UProperty property) noexcept {
  return u_hasBinaryProperty(code_point, property) != 0;
}

bool is_southeast_asian(UChar32 code_point) noexcept {
  return u_getIntPropertyValue(code_point, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
}

bool is_newer_than_lucene(UChar32 code_point) noexcept {
  UVersionInfo age{};
  u_charAge(code_point, age);
  return age[0] > 12;
}

word_class letter_class(UChar32 code_point) noexcept {
  switch (u_getIntPropertyValue(code_point, UCHAR_SCRIPT)) {
    case USCRIPT_HANGUL:
      return hangul_letter;
    case USCRIPT_HAN:
      return han_letter;
    default:
      return has(code_point, UCHAR_EXTENDED_PICTOGRAPHIC) ? emoji_letter : letter;
  }
}

std::optional<word_class> class_by_word_break(UChar32 code_point) noexcept {
  switch (u_getIntPropertyValue(code_point, UCHAR_WORD_BREAK)) {
    case U_WB_ALETTER:
      return letter_class(code_point);
    case U_WB_HEBREW_LETTER:
      return hebrew_letter;
    case U_WB_NUMERIC:
      return numeric;
    case U_WB_KATAKANA:
      return katakana;
    case U_WB_MIDLETTER:
      return mid_letter;
    case U_WB_MIDNUM:
      return mid_number;
    case U_WB_MIDNUMLET:
      return mid_either;
    case U_WB_SINGLE_QUOTE:
      return single_quote;
    case U_WB_DOUBLE_QUOTE:
      return double_quote;
    case U_WB_EXTENDNUMLET:
      return connector;
    case U_WB_EXTEND:
    case U_WB_FORMAT:
      return is_southeast_asian(code_point) ? southeast_asian_mark : mark;
    case U_WB_ZWJ:
      return joiner;
    case U_WB_REGIONAL_INDICATOR:
      return regional_indicator;
    default:
      return std::nullopt;
  }
}

word_class look_up(UChar32 code_point) noexcept {
  for (const class_range& range : exceptions)
    if (code_point >= range.first && code_point <= range.last)
      return range.kind;
  // Room for pictographs was set aside before they were assigned.
  const word_class otherwise = has(code_point, UCHAR_EXTENDED_PICTOGRAPHIC) ? emoji : other;
  if (is_newer_than_lucene(code_point))
    return otherwise;
  if (const auto kind = class_by_word_break(code_point))
    return *kind;
  if (is_southeast_asian(code_point))
    return southeast_asian;
  if (has(code_point, UCHAR_EMOJI_MODIFIER_BASE))
    return emoji_base;
  switch (u_getIntPropertyValue(code_point, UCHAR_SCRIPT)) {
    case USCRIPT_HAN:
      return han;
    case USCRIPT_HIRAGANA:
      return hiragana;
    default:
      return otherwise;
  }
}

}  // namespace

word_class word_class_of(char32_t code_point) noexcept {
  // Holds each class plus one, once it was asked for. Untouched pages take no memory.
  static std::array<std::atomic<std::uint8_t>, UCHAR_MAX_VALUE + 1> remembered;
  if (code_point >= remembered.size())
    return other;
  std::uint8_t entry = remembered[code_point].load(std::memory_order_relaxed);
  if (entry == 0) {
    entry = static_cast<std::uint8_t>(look_up(static_cast<UChar32>(code_point))) + 1;
    remembered[code_point].store(entry, std::memory_order_relaxed);
  }
  return static_cast<word_class>(entry - 1);
}

}  // namespace troupe
