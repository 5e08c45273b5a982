// The rules are Jacques Savoy's, unless a comment names others.

#include "engine/analysis/languages/light_stemmers.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/languages/brazilian_stemmer.hpp"
#include "engine/analysis/languages/suffix_rules.hpp"

namespace troupe {
namespace {

using word = std::u32string;

void fold_vowels(word& letters) {
  fold_letters(letters, U"àáâäòóôöèéêëùúûüìíîï", U"aaaaooooeeeeuuuuiiii");
}

bool is_double_letter(char32_t first, char32_t second) noexcept {
  return first == second && is_letter(first);
}

/// Drops each of `endings` in turn if it comes last, and then one of a last double letter.
void trim_french_end(word& letters, std::u32string_view endings) {
  for (const char32_t ending : endings)
    if (letters.back() == ending)
      letters.pop_back();
  if (is_double_letter(letters.back(), letters[letters.size() - 2]))
    letters.pop_back();
}

void strip_french_suffix(word& letters) {
  static const suffix_rules verbal{{9, U"issement", U"ir"},     {8, U"issant", U"ir"},
                                   {7, U"ivement", U"if"},      {6, U"ement", U"e"},
                                   {11, U"ficatrice", U"fier"}, {10, U"ficateur", U"fier"},
                                   {9, U"catrice", U"quer"},    {8, U"cateur", U"quer"},
                                   {8, U"atrice", U"er"},       {7, U"ateur", U"er"}};
  static const suffix_rules agent{{6, U"trice", U"teur"}};
  static const suffix_rules feminine{
      {5, U"ième"},          {7, U"teuse", U"ter"}, {6, U"teur", U"ter"},
      {5, U"euse", U"eu"},   {8, U"ère", U"er"},    {7, U"ive", U"if"},
      {4, U"folle", U"fou"}, {4, U"molle", U"mou"}, {9, U"nnelle nnel", U"n"}};
  static const suffix_rules adjective{{4, U"ète", U"et"}, {8, U"ique"}};
  static const suffix_rules noun{{8, U"esse", U"e"},
                                 {7, U"inage", U"in"},
                                 {12, U"ualisation", U"uel"},
                                 {9, U"isation isateur"},
                                 {8, U"ation ition"}};
  if (verbal(letters))
    return;
  agent(letters);
  if (feminine(letters))
    return;
  adjective(letters);
  noun(letters);
}

void light_french(word& letters) {
  static const suffix_rules long_plural{{5, U"eaux", U"eau"}, {5, U"aux", U"al"}, {5, U"x"}};
  static const suffix_rules x_plural{{3, U"x"}};
  static const suffix_rules s_plural{{3, U"s"}};
  static const suffix_rules ie_ending{{4, U"ie"}};
  long_plural(letters);
  x_plural(letters);
  s_plural(letters);
  strip_french_suffix(letters);
  if (letters.size() > 4) {
    fold_letters(letters, U"àáâôèéêùûîç", U"aaaoeeeuuic");
    letters.erase(std::unique(letters.begin(), letters.end(), is_double_letter), letters.end());
  }
  ie_ending(letters);
  if (letters.size() > 4)
    trim_french_end(letters, U"ree");
}

void minimal_french(word& letters) {
  static const suffix_rules x_plural{{5, U"aux", U"al"}, {5, U"x"}};
  if (letters.size() > 5 && !x_plural(letters))
    trim_french_end(letters, U"sreé");
}

/// Drops `suffix` after a consonant that may end a German stem.
void strip_after_german_stem(word& letters, std::u32string_view suffix) {
  constexpr std::u32string_view consonants = U"bdfghklmnt";
  if (letters.size() > suffix.size() + 2 && letters.ends_with(suffix) &&
      consonants.find(letters[letters.size() - suffix.size() - 1]) != word::npos)
    letters.resize(letters.size() - suffix.size());
}

void light_german(word& letters) {
  static const suffix_rules inflection{{5, U"ern"}, {4, U"em en er es"}, {3, U"e"}};
  static const suffix_rules comparison{{5, U"est"}, {4, U"er en"}};
  fold_letters(letters, U"äàáâöòóôïìíîüùúû", U"aaaaooooiiiiuuuu");
  if (!inflection(letters))
    strip_after_german_stem(letters, U"s");
  if (!comparison(letters))
    strip_after_german_stem(letters, U"st");
}

void minimal_german(word& letters) {
  static const suffix_rules plural{{6, U"nen"}, {5, U"en se es er"}, {4, U"n e s r"}};
  if (letters.size() > 4)
    fold_letters(letters, U"äöü", U"aou");
  plural(letters);
}

void light_spanish(word& letters) {
  static const suffix_rules ending{
      {4, U"o a e"}, {4, U"eses", U"es"}, {4, U"ces", U"z"}, {4, U"os as es"}};
  if (letters.size() > 4)
    fold_vowels(letters);
  ending(letters);
}

void light_italian(word& letters) {
  static const suffix_rules ending{{5, U"ie he hi ii ia io e i a o"}};
  if (letters.size() > 5)
    fold_vowels(letters);
  ending(letters);
}

void light_portuguese(word& letters) {
  static const suffix_rules plural{
      {4, U"res", U"r"}, {4, U"ses", U"s"},      {4, U"les", U"l"},  {4, U"zes", U"z"},
      {3, U"ns", U"m"},  {4, U"eis éis", U"el"}, {4, U"ais", U"al"}, {4, U"óis", U"ol"},
      {4, U"is", U"il"}, {3, U"ões ães", U"ão"}, {6, U"mente"},      {3, U"s"}};
  // The other feminine endings only change a vowel that the last step drops.
  static const suffix_rules feminine{{6, U"ona", U"ão"}, {6, U"ora", U"or"}, {6, U"esa", U"ês"}};
  static const suffix_rules vowel{{4, U"e a o"}};
  if (letters.size() < 4)
    return;
  plural(letters);
  feminine(letters);
  vowel(letters);
  fold_vowels(letters);
  fold_letters(letters, U"ãõç", U"aoc");
}

void light_russian(word& letters) {
  static const suffix_rules grammatical_case{
      {6, U"иями оями"},
      {5, U"иям иях оях ями оям оьв ами его ему ери ими ого ому ыми оев"},
      {4, U"ая яя ях юю ах ею их ия ию ьв ою ую ям ых ея ам ем ей ём ев ий им ое ой ом ов ые"},
      {4, U"ый ым ми"},
      {3, U"а е и о у й ы я ь"}};
  static const suffix_rules rest{{3, U"ь и"}, {3, U"нн", U"н"}};
  grammatical_case(letters);
  rest(letters);
}

void strip_nordic_genitive(word& letters) {
  if (letters.size() > 4 && letters.back() == 's')
    letters.pop_back();
}

void light_swedish(word& letters) {
  static const suffix_rules ending{{7, U"elser heten"},
                                   {6, U"arne erna ande else aste orna aren"},
                                   {5, U"are ast het"},
                                   {4, U"ar er or en at te et"},
                                   {3, U"t a e n"}};
  strip_nordic_genitive(letters);
  ending(letters);
}

void light_bokmal(word& letters) {
  static const suffix_rules ending{
      {7, U"heter heten"}, {5, U"dom het"},        {7, U"elser elsen"}, {6, U"ende else este eren"},
      {5, U"ere est ene"}, {4, U"er en et st te"}, {3, U"a e n"}};
  strip_nordic_genitive(letters);
  ending(letters);
}

void light_nynorsk(word& letters) {
  static const suffix_rules ending{
      {7, U"heita"},           {8, U"heiter leiken leikar"}, {5, U"dom"},
      {6, U"heit semd leik"},  {7, U"elser elsen"},          {6, U"ande else aste aren"},
      {5, U"are ast ene ane"}, {4, U"er en et ar te"},       {3, U"a e n"}};
  strip_nordic_genitive(letters);
  ending(letters);
}

void minimal_bokmal(word& letters) {
  static const suffix_rules ending{{5, U"ene"}, {4, U"er en et"}, {3, U"a e"}};
  strip_nordic_genitive(letters);
  ending(letters);
}

void minimal_nynorsk(word& letters) {
  static const suffix_rules ending{{5, U"ene ane"}, {4, U"er en et ar"}, {3, U"a e"}};
  strip_nordic_genitive(letters);
  ending(letters);
}

/// Donna Harman's S-stemmer.
void minimal_english(word& letters) {
  static const suffix_rules y_plural{{3, U"ies", U"y"}};
  static const suffix_rules s_plural{{2, U"s"}};
  const auto ends_in = [&](std::initializer_list<std::u32string_view> suffixes) {
    return std::ranges::any_of(suffixes, [&](auto suffix) { return letters.ends_with(suffix); });
  };
  if (ends_in({U"us", U"ss", U"aies", U"eies", U"aes", U"ees", U"oes"}))
    return;
  ends_in({U"ies"}) ? y_plural(letters) : s_plural(letters);
}

/// With Ljiljana Dolamic.
void light_czech(word& letters) {
  static const suffix_rules grammatical_case{
      {7, U"atech"},
      {6, U"ětem etem atům"},
      {5, U"ech ich ích ého ěmi emi ému ěte ete ěti eti ího iho ími ímu imu ách ata aty ých ama"},
      {5, U"ami ové ovi ými"},
      {4, U"em es ém ím ům at ám os us ým mi ou"},
      {3, U"a e i o u ů y á é í ý ě"}};
  static const suffix_rules possessive{{5, U"ov in ův"}};
  static const suffix_rules softened{
      {0, U"čt", U"ck"}, {0, U"št", U"sk"}, {0, U"c č", U"k"}, {0, U"z ž", U"h"}};
  grammatical_case(letters);
  possessive(letters);
  if (softened(letters) || letters.size() < 2)
    return;
  if (const std::size_t vowel = letters.size() - 2; letters[vowel] == 'e')
    letters.erase(vowel, 1);
  else if (vowel > 0 && letters[vowel] == U'ů')
    letters[vowel] = 'o';
}

void strip_bulgarian_plural(word& letters) {
  static const suffix_rules long_plural{{6, U"овци", U"о"}, {6, U"ове"},      {6, U"еве", U"й"},
                                        {5, U"ища та"},     {5, U"ци", U"к"}, {5, U"зи", U"г"}};
  static const suffix_rules short_plural{{4, U"си", U"х"}, {4, U"и"}};
  if (long_plural(letters))
    return;
  if (letters.size() > 5 && letters.back() == U'и' && letters[letters.size() - 3] == U'е') {
    letters[letters.size() - 3] = U'я';
    letters.pop_back();
  } else {
    short_plural(letters);
  }
}

void light_bulgarian(word& letters) {
  static const suffix_rules collective{{5, U"ища"}};
  static const suffix_rules article{{6, U"ият"}, {5, U"ът то те та ия"}, {4, U"ят"}};
  static const suffix_rules vowel{{3, U"ая оя ея я а о е"}};
  static const suffix_rules adjective{{4, U"ен", U"н"}};
  if (collective(letters))
    return;
  article(letters);
  strip_bulgarian_plural(letters);
  vowel(letters);
  adjective(letters);
  if (letters.size() > 5 && letters[letters.size() - 2] == U'ъ')
    letters.erase(letters.size() - 2, 1);
}

/// After Karlis Kreslins.
void light_latvian(word& letters) {
  // An ending goes only from a word with so many vowels: four, three, two and one.
  static const std::array endings{
      suffix_rules{{7, U"ajiem"}, {6, U"ajai"}},
      suffix_rules{{6, U"ajam ajām ajos ajās"}, {5, U"iem ajā ais"}, {4, U"ai ei"}},
      suffix_rules{{4, U"ām am ēm īm im um us as ās es os ij īs ēs is ie"},
                   {3, U"u a i e ā ē ī ū o"}},
      suffix_rules{{3, U"s š"}}};
  static const suffix_rules softened_by_u{{0, U"kš", U"kst"}, {0, U"ņņ", U"nn"}};
  static const suffix_rules softened{
      {0, U"pj", U"p"},  {0, U"bj", U"b"},  {0, U"mj", U"m"},  {0, U"vj", U"v"},  {0, U"šņ", U"sn"},
      {0, U"žņ", U"zn"}, {0, U"šļ", U"sl"}, {0, U"žļ", U"zl"}, {0, U"ļņ", U"ln"}, {0, U"ļļ", U"ll"},
      {0, U"č", U"c"},   {0, U"ļ", U"l"},   {0, U"ņ", U"n"}};
  constexpr auto softening =
      std::to_array<std::u32string_view>({U"iem", U"us", U"os", U"u", U"a", U"i"});
  const auto vowels = std::ranges::count_if(letters, [](char32_t letter) {
    return std::u32string_view{U"aeiouāēīū"}.find(letter) != word::npos;
  });
  const word whole = letters;
  if (std::none_of(endings.end() - std::min(vowels, std::ssize(endings)), endings.end(),
                   [&letters](const suffix_rules& rules) { return rules(letters); }))
    return;
  const std::u32string_view ending = std::u32string_view{whole}.substr(letters.size());
  if (ending.starts_with(U'u') && ending != U"um" && softened_by_u(letters))
    return;
  if (std::ranges::find(softening, ending) != softening.end())
    softened(letters);
}

/// Drops each of `suffixes` in turn, as long as two letters remain.
void strip_in_turn(word& letters, std::initializer_list<std::u32string_view> suffixes) {
  for (const std::u32string_view suffix : suffixes)
    if (letters.size() >= suffix.size() + 2 && letters.ends_with(suffix))
      letters.resize(letters.size() - suffix.size());
}

void light_persian(word& letters) {
  strip_in_turn(letters, {U"ات", U"ان", U"ترين", U"تر", U"يي", U"ي", U"ها", U"\u200C"});
}

/// The stemmer Light10 of Larkey, Ballesteros and Connell.
void light_arabic(word& letters) {
  for (const std::u32string_view prefix : {U"ال", U"وال", U"بال", U"كال", U"فال", U"لل", U"و"}) {
    if (letters.size() >= std::max<std::size_t>(prefix.size() + 2, 4) &&
        letters.starts_with(prefix)) {
      letters.erase(0, prefix.size());
      break;
    }
  }
  strip_in_turn(letters, {U"ها", U"ان", U"ات", U"ون", U"ين", U"يه", U"ية", U"ه", U"ة", U"ي"});
}

/// Ramanathan and Rao's.
void light_hindi(word& letters) {
  static const suffix_rules ending{
      {6, U"ाएंगी ाएंगे ाऊंगी ाऊंगा ाइयाँ ाइयों ाइयां"},
      {5, U"ाएगी ाएगा ाओगी ाओगे एंगी ेंगी एंगे ेंगे ूंगी ूंगा ातीं नाओं नाएं ताओं ताएं ियाँ ियों ियां"},
      {4, U"ाकर ाइए ाईं ाया ेगी ेगा ोगी ोगे ाने ाना ाते ाती ाता तीं ाओं ाएं ुओं ुएं ुआं"},
      {3, U"कर ाओ िए ाई ाए ने नी ना ते ीं ती ता ाँ ां ों ें"},
      {2, U"ो े ू ु ी ि ा"}};
  ending(letters);
}

}  // namespace

light_stemmer find_light_stemmer(std::string_view name) noexcept {
  constexpr auto stemmers = std::to_array<std::pair<std::string_view, light_stemmer>>({
      {"arabic", light_arabic},
      {"brazilian", stem_brazilian},
      {"bulgarian", light_bulgarian},
      {"czech", light_czech},
      {"hindi", light_hindi},
      {"latvian", light_latvian},
      {"light_french", light_french},
      {"light_german", light_german},
      {"light_italian", light_italian},
      {"light_norwegian", light_bokmal},
      {"light_nynorsk", light_nynorsk},
      {"light_portuguese", light_portuguese},
      {"light_russian", light_russian},
      {"light_spanish", light_spanish},
      {"light_swedish", light_swedish},
      {"minimal_english", minimal_english},
      {"minimal_french", minimal_french},
      {"minimal_german", minimal_german},
      {"minimal_norwegian", minimal_bokmal},
      {"minimal_nynorsk", minimal_nynorsk},
      {"persian", light_persian},
  });
  for (const auto& [known, stem] : stemmers)
    if (known == name)
      return stem;
  return nullptr;
}

}  // namespace troupe
