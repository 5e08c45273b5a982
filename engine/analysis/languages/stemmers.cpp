#include "engine/analysis/languages/stemmers.hpp"

#include <absl/strings/ascii.h>
#include <libstemmer.h>

#include <array>
#include <memory>
#include <new>
#include <vector>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/languages/estonian_stemmer.hpp"
#include "engine/analysis/languages/light_stemmers.hpp"
#include "engine/analysis/languages/normalizers.hpp"
#include "engine/analysis/languages/porter_stemmer.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

constexpr stage_traits stemmer_traits{.growth = 2, .heeds_keywords = true};

/// A stemmer of Snowball's holds the word that it works on, so each thread has its own.
sb_stemmer* snowball_stemmer(std::size_t number) {
  using owner = std::unique_ptr<sb_stemmer, decltype(&sb_stemmer_delete)>;
  thread_local std::vector<owner> stemmers;
  while (stemmers.size() <= number)
    stemmers.emplace_back(nullptr, sb_stemmer_delete);
  if (!stemmers[number])
    stemmers[number].reset(sb_stemmer_new(sb_stemmer_list()[number], "UTF_8"));
  if (!stemmers[number])
    throw std::bad_alloc{};
  return stemmers[number].get();
}

void stem_by_snowball(std::size_t number, std::size_t fewest_bytes, token_list& list) {
  // Some stemmers take time that grows with the square of a term. No word is this long.
  constexpr std::size_t longest_word = 1024;
  sb_stemmer* stemmer = snowball_stemmer(number);
  for (token& each : list.tokens) {
    if (each.is_keyword || each.term_size < fewest_bytes || each.term_size > longest_word)
      continue;
    const sb_symbol* stem =
        sb_stemmer_stem(stemmer, reinterpret_cast<const sb_symbol*>(list.term(each).data()),
                        static_cast<int>(each.term_size));
    if (stem == nullptr)
      throw std::bad_alloc{};
    set_term(list, each,
             {reinterpret_cast<const char*>(stem),
              static_cast<std::size_t>(sb_stemmer_length(stemmer))});
  }
}

/// Leaves a term of less than `fewest_bytes` as it is.
token_filter snowball_from(std::size_t fewest_bytes, std::string_view language) {
  const char** names = sb_stemmer_list();
  for (std::size_t number = 0; names[number] != nullptr; ++number)
    if (names[number] == language)
      return {stemmer_traits,
              [=](token_list& list) { stem_by_snowball(number, fewest_bytes, list); }};
  throw error{errors::illegal_argument, "Invalid stemmer class specified: [{}] is not supported",
              language};
}

/// Snowball's German, for text that may spell `ä` as `ae`.
token_filter german2_filter() {
  return {stemmer_traits, [umlauts = editing_letters(edited_terms::not_keywords, restore_umlauts),
                           stem = snowball_filter("german").apply](token_list& list) {
            umlauts(list);
            stem(list);
          }};
}

void stem_by_porter(token_list& list) {
  std::string word;
  std::u32string letters;
  for (token& each : list.tokens) {
    const std::string_view term = list.term(each);
    if (each.is_keyword || term.empty() || !may_end_porter_suffix(term.back()))
      continue;
    if (is_ascii(term)) {
      porter_stem(word = term);
    } else {
      decode_letters(term, letters);
      porter_stem(letters);
      encode_letters(letters, word);
    }
    set_term(list, each, word);
  }
}

void drop_possessives(token_list& list) {
  constexpr auto apostrophes = std::to_array<std::string_view>({"'", "’", "＇"});
  for (token& each : list.tokens) {
    std::string_view term = list.term(each);
    if (!term.ends_with('s') && !term.ends_with('S'))
      continue;
    term.remove_suffix(1);
    for (const std::string_view apostrophe : apostrophes)
      if (term.ends_with(apostrophe))
        narrow_term(each, 0, term.size() - apostrophe.size());
  }
}

/// Elasticsearch also takes `lightFrench` for `light_french`.
std::string plain_name(std::string_view language) {
  std::string name = absl::AsciiStrToLower(std::string{language});
  for (const std::string_view kind : {"light", "minimal", "possessive"})
    if (name.starts_with(kind) && !name.substr(kind.size()).starts_with('_'))
      name.insert(kind.size(), "_");
  return name;
}

std::string language_of(const stage_definition& definition, std::string_view fallback) {
  return plain_name(definition.options.text("language", definition.options.text("name", fallback)));
}

}  // namespace

token_filter snowball_filter(std::string_view language) {
  if (language == "estonian")
    return {stemmer_traits, editing_letters(edited_terms::not_keywords, stem_estonian)};
  return language == "german2" ? german2_filter() : snowball_from(0, language);
}

token_filter stemmer_filter(std::string_view language) {
  if (language == "english" || language == "porter")
    return {{.heeds_keywords = true}, stem_by_porter};
  if (language == "possessive_english")
    return {{}, drop_possessives};
  if (language == "greek")  // Elasticsearch spares words of up to three letters, each of two bytes.
    return snowball_from(7, language);
  if (const light_stemmer stem = find_light_stemmer(language))
    return {stemmer_traits, editing_letters(edited_terms::not_keywords, stem)};
  return snowball_filter(language == "porter2" ? "english" : language);
}

token_filter make_stemmer_filter(const stage_definition& definition) {
  return stemmer_filter(language_of(definition, "porter"));
}

token_filter make_snowball_filter(const stage_definition& definition) {
  return snowball_filter(language_of(definition, "english"));
}

}  // namespace troupe
