#include "engine/analysis/languages/brazilian_stemmer.hpp"

#include <algorithm>
#include <string_view>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/languages/suffix_rules.hpp"

namespace troupe {
namespace {

constexpr std::u32string_view plain_vowels = U"aeiou";

/// What follows the first consonant after a vowel: Snowball's R1, and R2 when applied to that.
std::u32string_view after_first_syllable(std::u32string_view letters) noexcept {
  const std::size_t end =
      letters.find_first_not_of(plain_vowels, letters.find_first_of(plain_vowels));
  return end == std::u32string_view::npos ? std::u32string_view{} : letters.substr(end + 1);
}

/// Where the endings of verbs may lie: Snowball's RV. A word has three letters or more.
std::u32string_view verb_region(std::u32string_view letters) noexcept {
  const std::size_t first_consonant = letters.find_first_not_of(plain_vowels);
  std::size_t last_outside = 2;
  if (plain_vowels.find(letters[1]) == std::u32string_view::npos)
    last_outside = letters.find_first_of(plain_vowels, 2);
  else if (first_consonant > 1)
    last_outside = first_consonant;
  return letters.substr(last_outside < letters.size() - 1 ? last_outside + 1 : 3);
}

/// `region` is the end of the word.
bool apply_within(std::u32string_view region, const suffix_rules& rules, std::u32string& letters) {
  std::u32string changed{region};
  if (!rules(changed))
    return false;
  letters.replace(letters.size() - region.size(), region.size(), changed);
  return true;
}

/// A rule that changes nothing still keeps the later ones from a word.
void strip_brazilian_suffix(std::u32string_view whole, std::u32string& letters) {
  static const suffix_rules adverb{{0, U"amente"}};
  static const suffix_rules derived{
      {0, U"uciones ucion", U"u"},
      {0, U"logias", U"logias"},
      {0, U"logia", U"log"},
      {0, U"encias encia", U"ente"},
      {0, U"imentos amentos adores adoras idades acoes imento amento adora ismos istas mente"},
      {0, U"idade acao ezas icos icas ismo avel ivel ista osos osas ador ivas ivos"},
      {0, U"eza ico ica oso osa iva ivo"}};
  static const suffix_rules feminine{{0, U"iras ira", U"ir"}};
  static const suffix_rules inflected{
      {0, U"issemos essemos assemos ariamos eriamos iriamos"},
      {0, U"iremos eremos aremos avamos iramos eramos aramos asseis esseis isseis arieis erieis"},
      {0, U"irieis irmos iamos armos ermos areis ereis ireis asses esses isses astes assem essem"},
      {0, U"issem ardes erdes irdes ariam eriam iriam arias erias irias estes istes aveis"},
      {0, U"aria eria iria asse esse isse aste este iste arei erei irei aram eram iram avam arem"},
      {0, U"erem irem ando endo indo arao erao irao adas idas aras eras iras avas ares eres ires"},
      {0, U"ados idos amos emos imos ieis ada ida ara era iam ado ido ias ais eis ear"},
      {0, U"ira", U"ira"},
      {0, U"ia ei am em ar er ir as es is eu iu ou os a i o"}};
  const std::u32string_view outer = after_first_syllable(whole);
  if (apply_within(outer, adverb, letters) ||
      apply_within(after_first_syllable(outer), derived, letters))
    return;
  const bool is_feminine = whole.ends_with(U"eira") || whole.ends_with(U"eiras");
  if (!is_feminine || !apply_within(verb_region(whole), feminine, letters))
    apply_within(verb_region(whole), inflected, letters);
}

std::u32string plain_brazilian(std::u32string letters) {
  constexpr std::u32string_view punctuation = U"\"'-,;.?!";
  std::ranges::transform(letters, letters.begin(), to_lower);
  fold_letters(letters, U"áâãéêíóôõúüçñ", U"aaaeeiooouucn");
  if (letters.size() > 1 && punctuation.find(letters.front()) != std::u32string_view::npos)
    letters.erase(0, 1);
  if (letters.size() > 1 && punctuation.find(letters.back()) != std::u32string_view::npos)
    letters.pop_back();
  return letters;
}

}  // namespace

void stem_brazilian(std::u32string& letters) {
  static const suffix_rules last_e{{0, U"gue", U"g"}, {0, U"cie", U"c"}};
  const std::u32string whole = plain_brazilian(letters);
  if (whole.size() < 3 || whole.size() >= 30)
    return;
  letters = whole;
  if (!std::ranges::all_of(whole, is_letter))
    return;
  strip_brazilian_suffix(whole, letters);
  const std::u32string_view region = verb_region(whole);
  if (region.ends_with(U'e') && !apply_within(region, last_e, letters) && letters.ends_with(U'e'))
    letters.pop_back();
}

}  // namespace troupe
