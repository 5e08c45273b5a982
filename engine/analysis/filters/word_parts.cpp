#include "engine/analysis/filters/word_parts.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/stage_definition.hpp"
#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

constexpr bool is_any(std::uint8_t kind, std::uint8_t wanted) noexcept {
  return (kind & wanted) != 0;
}

std::uint8_t kind_by_category(char32_t code_point) noexcept {
  // Lucene sees only the surrogates of such a character, and never splits between them.
  if (code_point > 0xFFFF)
    return word_part::letter | word_part::digit;
  const std::uint32_t category = U_GET_GC_MASK(static_cast<UChar32>(code_point));
  if (category == U_GC_LU_MASK || category == U_GC_LL_MASK)
    return category == U_GC_LU_MASK ? word_part::upper : word_part::lower;
  if ((category & (U_GC_L_MASK | U_GC_M_MASK)) != 0)
    return word_part::letter;
  return (category & U_GC_N_MASK) != 0 ? word_part::digit : word_part::delimiter;
}

std::pair<char32_t, std::uint8_t> read_type_rule(std::string_view rule) {
  constexpr auto kinds = std::to_array<std::pair<std::string_view, std::uint8_t>>({
      {"LOWER", word_part::lower},
      {"UPPER", word_part::upper},
      {"ALPHA", word_part::letter},
      {"DIGIT", word_part::digit},
      {"ALPHANUM", word_part::letter | word_part::digit},
      {"SUBWORD_DELIM", word_part::delimiter},
  });
  const rule_sides sides = split_rule(rule);
  const std::string character = unescaped(sides.left);
  std::size_t size = 0;
  const char32_t code_point = next_code_point(character, size);
  if (size != character.size())
    throw error{errors::illegal_argument,
                "Invalid Mapping Rule : [{}]. Only a single character is allowed.", rule};
  for (const auto& [name, kind] : kinds)
    if (name == sides.right)
      return {code_point, kind};
  throw error{errors::illegal_argument, "Invalid Mapping Rule : [{}]. Illegal type.", rule};
}

}  // namespace

word_splitter::word_splitter(const stage_definition& definition)
    : splits_on_case_(definition.options.boolean("split_on_case_change", true)),
      splits_on_digits_(definition.options.boolean("split_on_numerics", true)),
      drops_possessive_(definition.options.boolean("stem_english_possessive", true)) {
  for (char32_t code_point = 0; code_point < latin_kinds_.size(); ++code_point)
    latin_kinds_[code_point] = kind_by_category(code_point);
  const auto rules = definition.words("type_table");
  if (!rules) {
    // Without a table, Lucene classes these by other properties.
    for (const char32_t code_point : std::u32string_view{U"²³¹¼½¾"})
      latin_kinds_[code_point] = word_part::delimiter;
    latin_kinds_[U'ª'] = latin_kinds_[U'º'] = word_part::lower;
    return;
  }
  for (const std::string& rule : *rules) {
    if (is_comment_among_rules(rule))
      continue;
    const auto [code_point, kind] = read_type_rule(rule);
    (code_point < latin_kinds_.size() ? latin_kinds_[code_point] : chosen_kinds_[code_point]) =
        kind;
  }
}

void word_splitter::split(std::string_view term, std::vector<word_part>& parts) const {
  parts.clear();
  for (std::size_t start = 0, end = 0; start < term.size(); start = end) {
    const std::uint8_t first = next_kind(term, end);
    if (first == word_part::delimiter)
      continue;
    std::uint8_t last = first;
    for (std::size_t next = end; next < term.size(); end = next) {
      const std::uint8_t kind = next_kind(term, next);
      if (breaks_between(last, kind))
        break;
      last = kind;
    }
    const bool is_cased = first == word_part::lower || first == word_part::upper;
    parts.push_back({start, end, is_cased ? word_part::letter : first});
    if (drops_possessive_ && is_any(last, word_part::letter) &&
        begins_with_possessive(term.substr(end)))
      end += 2;
  }
}

std::uint8_t word_splitter::next_kind(std::string_view term, std::size_t& offset) const {
  const char32_t code_point = next_code_point(term, offset);
  if (code_point < latin_kinds_.size())
    return latin_kinds_[code_point];
  const auto chosen = chosen_kinds_.find(code_point);
  return chosen == chosen_kinds_.end() ? kind_by_category(code_point) : chosen->second;
}

bool word_splitter::breaks_between(std::uint8_t before, std::uint8_t after) const noexcept {
  if (is_any(before, after))
    return false;
  if (after == word_part::delimiter)
    return true;
  if (is_any(before, word_part::letter) && is_any(after, word_part::letter))
    return splits_on_case_ && before == word_part::lower;
  return splits_on_digits_;
}

bool word_splitter::begins_with_possessive(std::string_view rest) const {
  std::size_t after = 2;
  return (rest.starts_with("'s") || rest.starts_with("'S")) &&
         (rest.size() == after || next_kind(rest, after) == word_part::delimiter);
}

}  // namespace troupe
