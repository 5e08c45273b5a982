#include "engine/analysis/languages/normalizers.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "engine/analysis/languages/suffix_rules.hpp"
#include "engine/analysis/rewrite_rules.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

struct spelling_rules {
  std::string_view type;
  std::string_view rules;
};

constexpr auto spellings = std::to_array<spelling_rules>({
    // Forms of alef, dotless yeh and teh marbuta; the tatweel and the vowel marks go.
    {"arabic_normalization",
     "\u0622>\u0627 \u0623>\u0627 \u0625>\u0627 \u0649>\u064A \u0629>\u0647 \u0640> \u064B> "
     "\u064C> \u064D> \u064E> \u064F> \u0650> \u0651> \u0652>"},
    // Nasals, nuktas, joiners and viramas, then long vowels.
    {"hindi_normalization",
     "\u0928\u094D>\u0902 \u0901>\u0902 \u093C> \u0929>\u0928 \u0931>\u0930 \u0934>\u0933 "
     "\u0958>\u0915 \u0959>\u0916 \u095A>\u0917 \u095B>\u091C \u095C>\u0921 \u095D>\u0922 "
     "\u095E>\u092B \u095F>\u092F \u200C> \u200D> \u094D> \u0945>\u0947 \u0946>\u0947 "
     "\u0949>\u094B \u094A>\u094B \u090D>\u090F \u090E>\u090F \u0911>\u0913 \u0912>\u0913 "
     "\u0972>\u0905 \u0906>\u0905 \u0908>\u0907 \u090A>\u0909 \u0960>\u090B \u0961>\u090C "
     "\u0910>\u090F \u0914>\u0913 \u0940>\u093F \u0942>\u0941 \u0944>\u0943 \u0963>\u0962 "
     "\u0948>\u0947 \u094C>\u094B"},
    // Forms of yeh, kaf and heh; the hamza above goes.
    {"persian_normalization",
     "\u06CC>\u064A \u06D2>\u064A \u06A9>\u0643 \u06C0>\u0647 \u06C1>\u0647 \u0654>"},
    {"romanian_normalization", "ș>ş Ș>Ş ț>ţ Ț>Ţ"},
    {"scandinavian_folding",
     "å>a ä>a æ>a Å>A Ä>A Æ>A ö>o ø>o Ö>O Ø>O aa>a aA>a ae>a aE>a ao>a aO>a Aa>A AA>A Ae>A AE>A "
     "Ao>A AO>A oe>o oE>o oo>o oO>o Oe>O OE>O Oo>O OO>O"},
    {"scandinavian_normalization",
     "ä>æ Ä>Æ ö>ø Ö>Ø aa>å aA>å ao>å aO>å Aa>Å AA>Å Ao>Å AO>Å ae>æ aE>æ Ae>Æ AE>Æ oe>ø oE>ø oo>ø "
     "oO>ø Oe>Ø OE>Ø Oo>Ø OO>Ø"},
    {"serbian_normalization",
     "а>a б>b в>v г>g д>d ђ>dj đ>dj е>e ж>z з>z ž>z и>i ј>j к>k л>l љ>lj м>m н>n њ>nj о>o п>p р>r "
     "с>s т>t ћ>c ц>c ч>c č>c ć>c у>u ф>f х>h џ>dz ш>s š>s"},
});

/// The scripts of India have blocks of one layout, in this order: Devanagari, Bengali, Gurmukhi,
/// Gujarati, Oriya, Tamil, Telugu, Kannada and Malayalam.
constexpr std::string_view indic_scripts = "DBPGOTEKM";
constexpr char32_t first_indic_block = 0x0900;
constexpr char32_t indic_block_size = 0x80;
/// Stands for the zero-width joiner.
constexpr std::uint8_t joiner = 0xFF;

/// A sequence that looks like one character. Both are offsets within a script's block.
struct indic_lookalike {
  std::array<std::uint8_t, 3> sequence;
  std::uint8_t character;
  std::string_view scripts;
};

constexpr auto indic_lookalikes = std::to_array<indic_lookalike>({
    {{0x05, 0x3E, 0x45}, 0x11, "DG"},  {{0x05, 0x3E, 0x46}, 0x12, "D"},
    {{0x05, 0x3E, 0x47}, 0x13, "DG"},  {{0x05, 0x3E, 0x48}, 0x14, "DG"},
    {{0x05, 0x3E}, 0x06, "DBPGO"},     {{0x05, 0x45}, 0x72, "D"},
    {{0x05, 0x45}, 0x0D, "G"},         {{0x05, 0x46}, 0x04, "D"},
    {{0x05, 0x47}, 0x0F, "G"},         {{0x05, 0x48}, 0x10, "PG"},
    {{0x05, 0x49}, 0x11, "DG"},        {{0x05, 0x4A}, 0x12, "D"},
    {{0x05, 0x4B}, 0x13, "DG"},        {{0x05, 0x4C}, 0x14, "DPG"},
    {{0x06, 0x45}, 0x11, "DG"},        {{0x06, 0x46}, 0x12, "D"},
    {{0x06, 0x47}, 0x13, "DG"},        {{0x06, 0x48}, 0x14, "DG"},
    {{0x07, 0x57}, 0x08, "M"},         {{0x09, 0x41}, 0x0A, "D"},
    {{0x09, 0x57}, 0x0A, "TM"},        {{0x0E, 0x46}, 0x10, "M"},
    {{0x0F, 0x45}, 0x0D, "D"},         {{0x0F, 0x46}, 0x0E, "D"},
    {{0x0F, 0x47}, 0x10, "D"},         {{0x0F, 0x57}, 0x10, "O"},
    {{0x12, 0x3E}, 0x13, "M"},         {{0x12, 0x4C}, 0x14, "EK"},
    {{0x12, 0x55}, 0x13, "E"},         {{0x12, 0x57}, 0x14, "TM"},
    {{0x13, 0x57}, 0x14, "O"},         {{0x15, 0x3C}, 0x58, "D"},
    {{0x16, 0x3C}, 0x59, "DP"},        {{0x17, 0x3C}, 0x5A, "DP"},
    {{0x1C, 0x3C}, 0x5B, "DP"},        {{0x21, 0x3C}, 0x5C, "DBO"},
    {{0x22, 0x3C}, 0x5D, "DBO"},       {{0x23, 0x4D, joiner}, 0x7A, "M"},
    {{0x24, 0x4D, joiner}, 0x4E, "B"}, {{0x28, 0x3C}, 0x29, "D"},
    {{0x28, 0x4D, joiner}, 0x7B, "M"}, {{0x2B, 0x3C}, 0x5E, "DP"},
    {{0x2F, 0x3C}, 0x5F, "DB"},        {{0x2C, 0x41, 0x41}, 0x0B, "E"},
    {{0x30, 0x3C}, 0x31, "D"},         {{0x30, 0x4D, joiner}, 0x7C, "M"},
    {{0x32, 0x4D, joiner}, 0x7D, "M"}, {{0x33, 0x3C}, 0x34, "D"},
    {{0x33, 0x4D, joiner}, 0x7E, "M"}, {{0x3E, 0x45}, 0x49, "DG"},
    {{0x3E, 0x46}, 0x4A, "D"},         {{0x3E, 0x47}, 0x4B, "DG"},
    {{0x3E, 0x48}, 0x4C, "DG"},        {{0x3F, 0x55}, 0x40, "K"},
    {{0x41, 0x41}, 0x42, "P"},         {{0x46, 0x3E}, 0x4A, "TM"},
    {{0x46, 0x42, 0x55}, 0x4B, "K"},   {{0x46, 0x42}, 0x4A, "K"},
    {{0x46, 0x46}, 0x48, "M"},         {{0x46, 0x55}, 0x47, "EK"},
    {{0x46, 0x56}, 0x48, "EK"},        {{0x46, 0x57}, 0x4C, "TM"},
    {{0x47, 0x3E}, 0x4B, "BOTM"},      {{0x47, 0x57}, 0x4C, "BO"},
    {{0x4A, 0x55}, 0x4B, "K"},         {{0x72, 0x3F}, 0x07, "P"},
    {{0x72, 0x40}, 0x08, "P"},         {{0x72, 0x47}, 0x0F, "P"},
    {{0x73, 0x41}, 0x09, "P"},         {{0x73, 0x42}, 0x0A, "P"},
    {{0x73, 0x4B}, 0x13, "P"},
});

rewrite_rules indic_rules() {
  rewrite_rules rules;
  for (const indic_lookalike& each : indic_lookalikes) {
    for (const char script : each.scripts) {
      const auto block =
          static_cast<char32_t>(first_indic_block + indic_block_size * indic_scripts.find(script));
      std::string from;
      std::string to;
      for (const std::uint8_t offset : each.sequence)
        if (offset != 0)
          append_code_point(from, offset == joiner ? 0x200D : block + offset);
      append_code_point(to, block + each.character);
      rules.add(from, to);
    }
  }
  return rules;
}

/// Calls `use(letter, is_umlaut)` for each letter, but for an `e` that only makes an umlaut.
/// Each of `glides` counts as a consonant after a vowel.
template <class Use>
void read_german(std::u32string_view letters, std::u32string_view glides, Use use) {
  constexpr std::u32string_view vowels = U"aeiouyäöüq";
  bool follows_vowel = false;
  for (std::size_t index = 0; index < letters.size(); ++index) {
    const char32_t letter = letters[index];
    const bool may_be_umlaut = letter == 'a' || letter == 'o' || (letter == 'u' && !follows_vowel);
    const bool is_umlaut = may_be_umlaut && letters.substr(index + 1).starts_with(U'e');
    use(letter, is_umlaut);
    index += is_umlaut ? 1 : 0;
    const bool is_glide = follows_vowel && glides.find(letter) != std::u32string_view::npos;
    follows_vowel = !is_glide && vowels.find(letter) != std::u32string_view::npos;
  }
}

void normalize_german(std::u32string& letters) {
  std::u32string plain;
  read_german(letters, U"", [&](char32_t letter, bool /*is_umlaut*/) {
    plain.append(letter == U'ß' ? 2 : 1, letter == U'ß' ? U's' : letter);
  });
  fold_letters(plain, U"äöü", U"aou");
  letters = std::move(plain);
}

}  // namespace

token_filter normalization_filter(std::string_view type) {
  if (type == "german_normalization")
    return {{.normalizes = true}, editing_letters(edited_terms::all, normalize_german)};
  const auto* listed = std::ranges::find(spellings, type, &spelling_rules::type);
  const auto rules = std::make_shared<const rewrite_rules>(
      listed == spellings.end() ? indic_rules() : rewrite_rules{listed->rules});
  const bool spares_keywords = type == "hindi_normalization";
  return {
      {.growth = rules->growth(), .normalizes = true, .heeds_keywords = spares_keywords},
      [rules, spares_keywords](token_list& list) {
        std::string rewritten;
        for (token& each : list.tokens)
          if (!(spares_keywords && each.is_keyword) && rules->rewrite(list.term(each), rewritten))
            set_term(list, each, rewritten);
      }};
}

void restore_umlauts(std::u32string& letters) {
  constexpr std::u32string_view plain = U"aou";
  constexpr std::u32string_view umlauts = U"äöü";
  std::u32string restored;
  read_german(letters, U"uy", [&](char32_t letter, bool is_umlaut) {
    restored += is_umlaut ? umlauts[plain.find(letter)] : letter;
  });
  letters = std::move(restored);
}

}  // namespace troupe
