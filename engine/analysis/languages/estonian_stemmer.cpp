#include "engine/analysis/languages/estonian_stemmer.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <string_view>
#include <vector>

namespace troupe {
namespace {

using letter_view = std::u32string_view;

constexpr letter_view estonian_vowels = U"aeiouõäöü";

std::vector<letter_view> split_at_spaces(letter_view list) {
  std::vector<letter_view> parts;
  while (!list.empty()) {
    parts.push_back(list.substr(0, list.find(U' ')));
    list.remove_prefix(std::min(list.size(), parts.back().size() + 1));
  }
  return parts;
}

struct irregular_verb {
  letter_view stem;
  /// Takes the endings of the present and the conditional, if it is not empty.
  letter_view present;
  letter_view other_forms;
};

constexpr auto irregular_verbs = std::to_array<irregular_verb>({
    {U"joo", U"",
     U"joon jood joob joome joote joovad jõin jõid jõi jõime jõite joomata juuakse joodakse juua "
     U"jooma"},
    {U"jääma", U"jää", U"jäin jäid jäi jäime jäite jäämata jäädakse jääda jääma jäädi"},
    {U"keesi", U"kee", U"kees keemata keema keeta keedakse"},
    {U"käisi", U"käi", U"käis käimata käiakse käidi käia käima"},
    {U"ladu", U"lao", U""},
    {U"loo", U"loo", U"loomata luuakse loodi luua looma"},
    {U"luge", U"loe", U""},
    {U"lõi", U"", U"lõin lõid lõi lõime lõite"},
    {U"löö", U"löö", U"löömata lüüakse löödakse löödi lööma lüüa"},
    {U"müüsi", U"müü", U"müüs müümata müüakse müüdi müüa müüma"},
    {U"nägi", U"näe", U"nägemata nähakse nähti näha nägema"},
    {U"põde", U"põe", U""},
    {U"saa", U"saa", U"sain said sai saime saite saamata saadakse saadi saama saada"},
    {U"söö", U"söö", U"sõin sõid sõi sõime sõite söömata süüakse söödakse söödi sööma süüa"},
    {U"tegi", U"tee", U"tegemata tehakse tehti tegema teha"},
    {U"too", U"too", U"tõin tõid tõi tõime tõite toomata tuuakse toodi tooma tuua"},
    {U"viima", U"vii", U"viisin viisime viisite viimata viiakse viidi viima viia"},
    {U"võisi", U"või", U"võis võimata võidakse võidi võida võima"},
});

std::map<std::u32string, letter_view> stems_of_irregular_forms() {
  std::map<std::u32string, letter_view> stems;
  for (const irregular_verb& verb : irregular_verbs) {
    for (const letter_view form : split_at_spaces(verb.other_forms))
      stems.emplace(form, verb.stem);
    if (!verb.present.empty())
      for (const letter_view ending : split_at_spaces(U"n d b me te vad ks ksin ksid ksime ksite"))
        stems.emplace(std::u32string{verb.present}.append(ending), verb.stem);
  }
  return stems;
}

// What may stand before an ending.

bool last_is_among(letter_view stem, letter_view letters) noexcept {
  return !stem.empty() && letters.find(stem.back()) != letter_view::npos;
}

bool after_anything(letter_view /*stem*/) noexcept {
  return true;
}

bool after_four_letters(letter_view stem) noexcept {
  return stem.size() >= 4;
}

bool after_vowel(letter_view stem) noexcept {
  return last_is_among(stem, estonian_vowels);
}

bool after_plain_vowel(letter_view stem) noexcept {
  return last_is_among(stem, U"aeiou");
}

bool after_long_vowel(letter_view stem) noexcept {
  return stem.size() > 1 && after_vowel(stem) && stem.back() == stem[stem.size() - 2];
}

bool after_noun_stem(letter_view stem) noexcept {
  return after_plain_vowel(stem) || after_long_vowel(stem);
}

/// One step. Only the rules for the longest ending that a word has are tried, in their order.
class estonian_step {
public:
  struct rule {
    letter_view endings;
    bool (*fits)(letter_view stem) = after_anything;
    letter_view replacement{};
  };

  estonian_step(std::initializer_list<rule> rules) {
    for (const rule& each : rules)
      for (const letter_view ending : split_at_spaces(each.endings))
        rules_.push_back({ending, each.fits, each.replacement});
    std::stable_sort(rules_.begin(), rules_.end(), [](const rule& left, const rule& right) {
      return left.endings.size() > right.endings.size();
    });
  }

  /// The first `kept` letters are no part of an ending. False if no rule fits.
  bool operator()(std::u32string& letters, std::size_t kept) const {
    std::size_t longest = 0;
    for (const rule& each : rules_) {
      const std::size_t size = each.endings.size();
      if (size < longest || kept + size > letters.size() || !letters.ends_with(each.endings))
        continue;
      longest = size;
      if (each.fits(letter_view{letters}.substr(0, letters.size() - size))) {
        letters.replace(letters.size() - size, size, each.replacement);
        return true;
      }
    }
    return false;
  }

private:
  /// Each has one ending.
  std::vector<rule> rules_;
};

void strip_estonian_noun(std::u32string& letters, std::size_t kept) {
  constexpr auto after_derived_stem = [](letter_view stem) {
    return stem.size() > 3 &&
           (stem.ends_with(U"mis") || stem.ends_with(U"las") || stem.ends_with(U"lis"));
  };
  static const std::array steps{
      estonian_step{{U"lasse last lane lasi", after_anything, U"lase"},
                    {U"misse mist mine misi", after_anything, U"mise"},
                    {U"lisse list line lisi", after_anything, U"lise"}},
      estonian_step{{U"sse st le lt ga ks ta s l", after_noun_stem}, {U"t", after_four_letters}},
      estonian_step{
          {U"ikkude ikke ike", after_anything, U"iku"},
          {U"sid", [](letter_view stem) { return !after_long_vowel(stem); }},
          {U"te", after_derived_stem, U"e"},
          {U"te", [](letter_view stem) { return stem.size() > 3 && stem.back() == U't'; }, U"te"},
          {U"te", after_four_letters},
          {U"te", after_anything, U"t"},
          {U"de d", after_noun_stem}},
      estonian_step{{U"mai m", after_plain_vowel}, {U"ma"}},
      estonian_step{{U"i", after_plain_vowel}},
      estonian_step{estonian_step::rule{U"nu tu du va"}}};
  for (const estonian_step& step : steps)
    step(letters, kept);
}

}  // namespace

void stem_estonian(std::u32string& letters) {
  static const auto irregular = stems_of_irregular_forms();
  static const estonian_step emphasis{
      {U"gi",
       [](letter_view stem) {
         return after_four_letters(stem) && !after_long_vowel(stem) &&
                (after_vowel(stem) || last_is_among(stem, U"cjlmnqrvwx"));
       }},
      {U"ki", [](letter_view stem) {
         return after_four_letters(stem) && last_is_among(stem, U"kptgbdshfšzž");
       }}};
  static const estonian_step verb{
      {U"nuksin nuksime nuksid nuksite ksin ksid ksime ksite mata takse dakse taks daks"},
      {U"sime site sin"},
      {U"akse", after_anything, U"a"},
      {U"me da n b", after_vowel}};
  if (const auto found = irregular.find(letters); found != irregular.end()) {
    letters = found->second;
    return;
  }
  const std::size_t consonant =
      letters.find_first_not_of(estonian_vowels, letters.find_first_of(estonian_vowels));
  if (consonant == letter_view::npos)
    return;
  const std::size_t kept = consonant + 1;
  emphasis(letters, kept);
  if (!verb(letters, kept))
    strip_estonian_noun(letters, kept);
  const letter_view stem = letter_view{letters}.substr(0, letters.size() - 1);
  if (stem.size() >= kept && after_vowel(letters) && last_is_among(stem, U"kpt") &&
      stem.back() == stem[stem.size() - 2])
    letters.erase(stem.size() - 1, 1);
}

}  // namespace troupe
