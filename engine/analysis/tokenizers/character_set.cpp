#include "engine/analysis/tokenizers/character_set.hpp"

#include <unicode/uchar.h>

#include <algorithm>

#include "engine/analysis/characters.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

/// ICU's name for a category that Java, or Elasticsearch, names in another way.
std::string_view icu_name(std::string_view name) noexcept {
  if (name == "digit" || name == "decimal_digit_number")
    return "Nd";
  if (name == "combining_spacing_mark")
    return "Mc";
  if (name == "start_punctuation" || name == "end_punctuation")
    return name.starts_with('s') ? "Ps" : "Pe";
  if (name == "initial_quote_punctuation" || name == "final_quote_punctuation")
    return name.starts_with('i') ? "Pi" : "Pf";
  return name;
}

}  // namespace

bool character_set::add_class(std::string_view name) {
  if (name == "whitespace") {
    has_white_space_ = true;
  } else {
    const std::int32_t mask =
        u_getPropertyValueEnum(UCHAR_GENERAL_CATEGORY_MASK, std::string{icu_name(name)}.c_str());
    if (mask == UCHAR_INVALID_CODE)
      return false;
    categories_ |= static_cast<std::uint32_t>(mask);
  }
  remember_ascii();
  return true;
}

void character_set::add_characters(std::string_view characters) {
  for (std::size_t offset = 0; offset < characters.size();)
    characters_ += next_code_point(characters, offset);
  std::ranges::sort(characters_);
  remember_ascii();
}

bool character_set::look_up(char32_t code_point) const noexcept {
  return (U_GET_GC_MASK(static_cast<UChar32>(code_point)) & categories_) != 0 ||
         (has_white_space_ && is_white_space(code_point)) ||
         std::ranges::binary_search(characters_, code_point);
}

void character_set::remember_ascii() noexcept {
  for (char32_t code_point = 0; code_point < ascii_.size(); ++code_point)
    ascii_[code_point] = look_up(code_point);
}

}  // namespace troupe
