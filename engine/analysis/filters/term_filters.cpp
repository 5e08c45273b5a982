// The small filters that change each term by itself.

#include <unicode/uchar.h>

#include <algorithm>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

/// A filter that keeps the part of each term that `narrow` returns.
template <class Narrow>
token_filter narrowing_filter(const stage_traits& traits, Narrow narrow) {
  return {traits, [narrow, spares_keywords = traits.heeds_keywords](token_list& list) {
            for (token& each : list.tokens) {
              if (spares_keywords && each.is_keyword)
                continue;
              const std::string_view term = list.term(each);
              const std::string_view kept = narrow(term);
              const auto start = static_cast<std::size_t>(kept.data() - term.data());
              narrow_term(each, start, start + kept.size());
            }
          }};
}

std::size_t find_apostrophe(std::string_view term) noexcept {
  return std::min(term.find('\''), term.find("’"));
}

std::string_view without_outer_space(std::string_view term) noexcept {
  const auto is_space_at = [&term](std::size_t offset) {
    return is_white_space(next_code_point(term, offset));
  };
  while (!term.empty() && is_space_at(0))
    term.remove_prefix(character_after(term, 0));
  while (!term.empty() && is_space_at(character_before(term, term.size())))
    term = term.substr(0, character_before(term, term.size()));
  return term;
}

}  // namespace

token_filter apostrophe_filter() {
  return narrowing_filter(
      {}, [](std::string_view term) { return term.substr(0, find_apostrophe(term)); });
}

token_filter decimal_digit_filter() {
  return {{.normalizes = true},
          editing_letters(edited_terms::not_ascii, [](std::u32string& letters) {
            for (char32_t& letter : letters)
              if (const auto digit = static_cast<UChar32>(letter); u_isdigit(digit) != 0)
                letter = static_cast<char32_t>('0' + u_charDigitValue(digit));
          })};
}

token_filter make_delimited_payload_filter(const stage_definition& definition) {
  return narrowing_filter(
      {}, [delimiter = definition.character("delimiter", "|")](std::string_view term) {
        return term.substr(0, term.find(delimiter));
      });
}

token_filter elision_filter(const word_set& articles) {
  return narrowing_filter({.normalizes = true}, [articles](std::string_view term) {
    const std::size_t apostrophe = find_apostrophe(term);
    if (apostrophe == std::string_view::npos || !articles.contains(term.substr(0, apostrophe)))
      return term;
    return term.substr(character_after(term, apostrophe));
  });
}

token_filter make_elision_filter(const stage_definition& definition) {
  if (definition.is_built_in)
    return elision_filter(word_set{split_words(french_articles), true});
  const auto articles = definition.named_words("articles");
  if (!articles)
    throw error{errors::illegal_argument,
                "elision filter requires [articles] or [articles_path] setting"};
  return elision_filter(word_set{*articles, definition.options.boolean("articles_case", false)});
}

token_filter reverse_filter() {
  return {{}, editing_letters(edited_terms::all, [](std::u32string& letters) {
            std::ranges::reverse(letters);
          })};
}

token_filter trim_filter() {
  return narrowing_filter({.normalizes = true}, without_outer_space);
}

token_filter make_truncate_filter(const stage_definition& definition) {
  if (!definition.is_built_in && definition.options.integer("length", 0) <= 0)
    throw error{errors::illegal_argument, "length parameter must be provided"};
  return narrowing_filter({.heeds_keywords = true},
                          [length = definition.count("length", 10)](std::string_view term) {
                            std::size_t end = 0;
                            for (std::size_t units = 0; units < length && end < term.size();)
                              units += utf16_size(next_code_point(term, end));
                            return term.substr(0, end);
                          });
}

}  // namespace troupe
