#include <absl/strings/ascii.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/analysis/byte_vector.hpp"
#include "engine/analysis/characters.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

/// Chinese and Japanese are so common that they should not each cost a call to ICU.
constexpr bool is_caseless_asian(char32_t code_point) noexcept {
  return code_point >= 0x3000 && code_point <= 0x9FFF;
}

/// Lowers the run of characters outside ASCII at `offset`, and moves past it. False if it had to
/// leave one whose lower case has another size.
bool lower_run_in_place(std::string& bytes, std::size_t& offset) {
  bool complete = true;
  while (static_cast<signed char>(bytes[offset]) < 0) {
    const std::size_t start = offset;
    const char32_t original = next_code_point(bytes, offset);
    const char32_t lower = is_caseless_asian(original) ? original : to_lower(original);
    if (lower == original)
      continue;
    std::string encoded;
    append_code_point(encoded, lower);
    if (encoded.size() == offset - start)
      std::ranges::copy(encoded, &bytes[start]);
    else
      complete = false;
  }
  return complete;
}

bool lower_in_place(std::string& bytes) {
  using namespace byte_vector;
  const std::size_t end = bytes.size();
  bytes.append(size, '\0');
  bool complete = true;
  for (std::size_t offset = 0; offset < end;) {
    const vector text = load(&bytes[offset]);
    store(hn::Or(text, hn::IfThenElseZero(between(text, 'A', 'Z'), splat(' '))), &bytes[offset]);
    if (const std::uint64_t others = bits(outside_ascii(text)); others != 0) {
      offset += static_cast<std::size_t>(std::countr_zero(others));
      complete &= lower_run_in_place(bytes, offset);
    } else {
      offset += size;
    }
  }
  bytes.resize(end);
  return complete;
}

/// Maps each character by itself, as Java's `Character.toLowerCase` does.
void lower_letters(std::u32string& letters) {
  std::ranges::transform(letters, letters.begin(), to_lower);
}

/// Also drops accents, and spells a last sigma like any other.
void lower_greek(std::u32string& letters) {
  constexpr std::u32string_view marked = U"άέήίϊΐύϋΰόώς";
  constexpr std::u32string_view plain = U"αεηιιιυυυοωσ";
  lower_letters(letters);
  for (char32_t& letter : letters)
    if (const std::size_t found = marked.find(letter); found != std::u32string_view::npos)
      letter = plain[found];
}

/// A hyphen keeps a prefix apart once no capital does: `nAthair` becomes `n-athair`.
void lower_irish(std::u32string& letters) {
  constexpr std::u32string_view vowels = U"AEIOUÁÉÍÓÚ";
  if (letters.size() > 1 && (letters[0] == 'n' || letters[0] == 't') &&
      vowels.find(letters[1]) != std::u32string_view::npos)
    letters.insert(1, 1, U'-');
  lower_letters(letters);
}

/// `I` loses its dot, unless a combining dot is among the marks that follow it.
void lower_turkish(std::u32string& letters) {
  constexpr char32_t dot_above = 0x0307;
  std::u32string lower;
  std::size_t last_capital_i = std::u32string::npos;
  for (const char32_t letter : letters) {
    if (letter == dot_above && last_capital_i != std::u32string::npos) {
      lower[std::exchange(last_capital_i, std::u32string::npos)] = U'i';
      continue;
    }
    if (u_charType(static_cast<UChar32>(letter)) != U_NON_SPACING_MARK)
      last_capital_i = letter == 'I' ? lower.size() : std::u32string::npos;
    lower += letter == 'I' ? U'ı' : to_lower(letter);
  }
  letters = std::move(lower);
}

}  // namespace

token_filter lowercase_filter(std::string_view language) {
  if (language.empty())
    return {
        {.normalizes = true},
        [lower_rest = editing_letters(edited_terms::not_ascii, lower_letters)](token_list& list) {
          if (!lower_in_place(list.bytes))
            lower_rest(list);
        }};
  const stage_traits traits{.growth = 2, .normalizes = true};
  if (language == "greek")
    return {traits, editing_letters(edited_terms::all, lower_greek)};
  if (language == "irish")
    return {traits, editing_letters(edited_terms::all, lower_irish)};
  if (language == "turkish")
    return {traits, editing_letters(edited_terms::all, lower_turkish)};
  throw error{errors::illegal_argument, "language [{}] not support for lower case", language};
}

token_filter make_lowercase_filter(const stage_definition& definition) {
  return lowercase_filter(absl::AsciiStrToLower(std::string{definition.options.text("language")}));
}

token_filter uppercase_filter() {
  return {{.normalizes = true}, editing_letters(edited_terms::all, [](std::u32string& letters) {
            for (char32_t& letter : letters)
              letter = static_cast<char32_t>(u_toupper(static_cast<UChar32>(letter)));
          })};
}

}  // namespace troupe
