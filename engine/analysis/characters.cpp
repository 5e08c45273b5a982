#include "engine/analysis/characters.hpp"

#include <unicode/uchar.h>

#include <charconv>
#include <cstdint>

#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

[[noreturn]] void refuse_escape(std::string_view text) {
  throw error{errors::illegal_argument, "Invalid escaped char in [{}]", text};
}

/// Reads `\uXXXX` at `offset` and moves past it.
char32_t read_code_unit(std::string_view text, std::size_t& offset) {
  const std::string_view escape = text.substr(offset, 6);
  std::uint16_t unit = 0;
  if (escape.size() < 6 || !escape.starts_with("\\u") ||
      std::from_chars(escape.begin() + 2, escape.end(), unit, 16).ptr != escape.end())
    refuse_escape(text);
  offset += escape.size();
  return unit;
}

char32_t read_unicode_escape(std::string_view text, std::size_t& offset) {
  const char32_t first = read_code_unit(text, offset);
  if (!is_surrogate(first))
    return first;
  const auto joined = join_surrogates(first, read_code_unit(text, offset));
  if (!joined)
    refuse_escape(text);
  return *joined;
}

}  // namespace

bool is_letter(char32_t code_point) noexcept {
  return u_isalpha(static_cast<UChar32>(code_point)) != 0;
}

bool is_white_space(char32_t code_point) noexcept {
  return u_isWhitespace(static_cast<UChar32>(code_point)) != 0;
}

char32_t to_lower(char32_t code_point) noexcept {
  return static_cast<char32_t>(u_tolower(static_cast<UChar32>(code_point)));
}

std::string lowered(std::string_view text) {
  std::string result;
  for (std::size_t offset = 0; offset < text.size();)
    append_code_point(result, to_lower(next_code_point(text, offset)));
  return result;
}

void decode_letters(std::string_view text, std::u32string& out) {
  out.clear();
  for (std::size_t offset = 0; offset < text.size();)
    out += next_code_point(text, offset);
}

void encode_letters(std::u32string_view letters, std::string& out) {
  out.clear();
  for (const char32_t letter : letters)
    append_code_point(out, letter);
}

std::string_view trimmed(std::string_view text) noexcept {
  const auto is_blank = [](char byte) { return static_cast<unsigned char>(byte) <= ' '; };
  while (!text.empty() && is_blank(text.front()))
    text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back()))
    text.remove_suffix(1);
  return text;
}

std::string unescaped(std::string_view text) {
  constexpr std::string_view letters = "ntrbf";
  constexpr std::string_view controls = "\n\t\r\b\f";
  std::string plain;
  for (std::size_t offset = 0; offset < text.size();) {
    if (text[offset] != '\\') {
      plain += text[offset++];
    } else if (offset + 1 == text.size()) {
      refuse_escape(text);
    } else if (text[offset + 1] == 'u') {
      append_code_point(plain, read_unicode_escape(text, offset));
    } else {
      const std::size_t control = letters.find(text[offset + 1]);
      plain += control == std::string_view::npos ? text[offset + 1] : controls[control];
      offset += 2;
    }
  }
  return plain;
}

rule_sides split_rule(std::string_view rule) {
  const std::size_t arrow = rule.rfind("=>");
  const std::string_view left = trimmed(rule.substr(0, arrow));
  if (arrow == std::string_view::npos || left.empty())
    throw error{errors::illegal_argument, "Invalid mapping rule : [{}]", rule};
  return {left, trimmed(rule.substr(arrow + 2))};
}

bool is_comment_among_rules(std::string_view line) noexcept {
  return line.starts_with('#') && line.find("=>") == std::string_view::npos;
}

}  // namespace troupe
