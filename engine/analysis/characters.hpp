#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Small operations on valid UTF-8. Characters are classed and cased as in Java.
namespace troupe {

[[nodiscard]] constexpr bool continues_character(char byte) noexcept {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// Where the character at `offset` ends.
[[nodiscard]] constexpr std::size_t character_after(std::string_view text,
                                                    std::size_t offset) noexcept {
  for (++offset; offset < text.size() && continues_character(text[offset]);)
    ++offset;
  return offset;
}

/// Where the character that ends at `offset` begins, or 0 if there is none.
[[nodiscard]] constexpr std::size_t character_before(std::string_view text,
                                                     std::size_t offset) noexcept {
  while (offset > 0)
    if (!continues_character(text[--offset]))
      break;
  return offset;
}

[[nodiscard]] constexpr bool is_ascii(std::string_view text) noexcept {
  for (const char byte : text)
    if (static_cast<signed char>(byte) < 0)
      return false;
  return true;
}

[[nodiscard]] constexpr bool is_surrogate(char32_t unit) noexcept {
  return unit >= 0xD800 && unit <= 0xDFFF;
}

/// Nothing unless they are a high and a low surrogate.
[[nodiscard]] constexpr std::optional<char32_t> join_surrogates(char32_t high,
                                                                char32_t low) noexcept {
  if (high < 0xD800 || high > 0xDBFF || low < 0xDC00 || low > 0xDFFF)
    return std::nullopt;
  return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

[[nodiscard]] bool is_letter(char32_t code_point) noexcept;
[[nodiscard]] bool is_white_space(char32_t code_point) noexcept;
[[nodiscard]] char32_t to_lower(char32_t code_point) noexcept;
[[nodiscard]] std::string lowered(std::string_view text);

/// Both replace what `out` holds.
void decode_letters(std::string_view text, std::u32string& out);
void encode_letters(std::u32string_view letters, std::string& out);

/// Without the spaces and control characters at its ends.
[[nodiscard]] std::string_view trimmed(std::string_view text) noexcept;
/// Resolves `\n`, `\t`, `\r`, `\b`, `\f`, `\uXXXX`, and `\` before any other character. Throws a
/// 400 for an escape that is incomplete.
[[nodiscard]] std::string unescaped(std::string_view text);

/// The two sides of a rule such as `ph => f`, trimmed.
struct rule_sides {
  std::string_view left;
  std::string_view right;
};
/// Splits at the last arrow. Throws a 400 if there is none, or nothing before it.
[[nodiscard]] rule_sides split_rule(std::string_view rule);
/// Whether the line begins with `#` and is not a rule about that character.
[[nodiscard]] bool is_comment_among_rules(std::string_view line) noexcept;

}  // namespace troupe
