#include "engine/analysis/languages/porter_stemmer.hpp"

#include <array>
#include <span>

namespace troupe {
namespace {

struct suffix_rule {
  std::string_view suffix;
  std::string_view replacement{};
};

// In each step the first suffix that fits decides, even if its stem then proves too short.
constexpr auto double_suffixes = std::to_array<suffix_rule>({
    {"ational", "ate"}, {"tional", "tion"}, {"enci", "ence"}, {"anci", "ance"}, {"izer", "ize"},
    {"bli", "ble"},     {"alli", "al"},     {"entli", "ent"}, {"eli", "e"},     {"ousli", "ous"},
    {"ization", "ize"}, {"ation", "ate"},   {"ator", "ate"},  {"alism", "al"},  {"iveness", "ive"},
    {"fulness", "ful"}, {"ousness", "ous"}, {"aliti", "al"},  {"iviti", "ive"}, {"biliti", "ble"},
    {"logi", "log"},
});
constexpr auto derived_suffixes = std::to_array<suffix_rule>({{"icate", "ic"},
                                                              {"ative"},
                                                              {"alize", "al"},
                                                              {"iciti", "ic"},
                                                              {"ical", "ic"},
                                                              {"ful"},
                                                              {"ness"}});
constexpr auto last_suffixes = std::to_array<suffix_rule>({
    {"al"},  {"ance"}, {"ence"}, {"er"},  {"ic"},  {"able"}, {"ible"}, {"ant"}, {"ement"}, {"ment"},
    {"ent"}, {"ion"},  {"ou"},   {"ism"}, {"ate"}, {"iti"},  {"ous"},  {"ive"}, {"ize"},
});

/// A stem is the word's first so many letters.
template <class Letter>
class porter_word {
public:
  explicit porter_word(std::basic_string<Letter>& word) noexcept : word_(word) {}

  void stem() {
    drop_plural();
    drop_participle();
    if (ends_with("y") && has_vowel(word_.size() - 1))
      word_.back() = 'i';
    replace_first(double_suffixes, 1);
    replace_first(derived_suffixes, 1);
    if (!ends_with("ion") || ends_with("sion") || ends_with("tion"))
      replace_first(last_suffixes, 2);
    tidy_end();
  }

private:
  [[nodiscard]] static bool is_vowel(Letter letter, bool follows_consonant) noexcept {
    return letter == 'a' || letter == 'e' || letter == 'i' || letter == 'o' || letter == 'u' ||
           (letter == 'y' && follows_consonant);
  }

  [[nodiscard]] bool is_consonant(std::size_t index) const noexcept {
    std::size_t first = index;
    while (first > 0 && word_[first] == 'y')
      --first;
    // A run of `y` alternates.
    return is_vowel(word_[first], false) == ((index - first) % 2 == 1);
  }

  /// How often a consonant follows a vowel in the stem.
  [[nodiscard]] std::size_t measure(std::size_t stem) const noexcept {
    std::size_t count = 0;
    bool was_vowel = false;
    for (std::size_t index = 0; index < stem; ++index) {
      const bool vowel = is_vowel(word_[index], index > 0 && !was_vowel);
      count += was_vowel && !vowel ? 1 : 0;
      was_vowel = vowel;
    }
    return count;
  }

  [[nodiscard]] bool has_vowel(std::size_t stem) const noexcept {
    for (std::size_t index = 0; index < stem; ++index)
      if (is_vowel(word_[index], index > 0))
        return true;
    return false;
  }

  /// Consonant, vowel, and a consonant other than `w`, `x` or `y`, as in `hop`.
  [[nodiscard]] bool ends_short(std::size_t stem) const noexcept {
    return stem >= 3 && is_consonant(stem - 3) && !is_consonant(stem - 2) &&
           is_consonant(stem - 1) && (word_[stem - 1] < 'w' || word_[stem - 1] > 'y');
  }

  [[nodiscard]] bool ends_with(std::string_view suffix) const noexcept {
    if (word_.size() < suffix.size())
      return false;
    for (std::size_t back = 1; back <= suffix.size(); ++back)
      if (word_[word_.size() - back] != static_cast<Letter>(suffix[suffix.size() - back]))
        return false;
    return true;
  }

  void drop(std::size_t letters) { word_.resize(word_.size() - letters); }

  void drop_plural() {
    if (ends_with("sses") || ends_with("ies"))
      drop(2);
    else if (ends_with("s") && !ends_with("ss"))
      drop(1);
  }

  void drop_participle() {
    if (ends_with("eed"))
      return drop(measure(word_.size() - 3) > 0 ? 1 : 0);
    const std::size_t suffix = ends_with("ing") ? 3 : 2;
    if ((suffix == 2 && !ends_with("ed")) || !has_vowel(word_.size() - suffix))
      return;
    drop(suffix);
    const std::size_t size = word_.size();
    if (size > 1 && word_[size - 1] == word_[size - 2] && is_consonant(size - 1))
      drop(ends_with("l") || ends_with("s") || ends_with("z") ? 0 : 1);
    else if (ends_with("at") || ends_with("bl") || ends_with("iz") ||
             (ends_short(size) && measure(size) == 1))
      word_ += 'e';
  }

  void replace_first(std::span<const suffix_rule> rules, std::size_t least_measure) {
    for (const suffix_rule& rule : rules) {
      if (!ends_with(rule.suffix))
        continue;
      if (measure(word_.size() - rule.suffix.size()) >= least_measure) {
        drop(rule.suffix.size());
        for (const char letter : rule.replacement)
          word_ += static_cast<Letter>(letter);
      }
      return;
    }
  }

  void tidy_end() {
    if (ends_with("e")) {
      const std::size_t count = measure(word_.size());
      drop(count > 1 || (count == 1 && !ends_short(word_.size() - 1)) ? 1 : 0);
    }
    if (ends_with("ll") && measure(word_.size()) > 1)
      drop(1);
  }

  std::basic_string<Letter>& word_;
};

}  // namespace

template <class Letter>
void porter_stem(std::basic_string<Letter>& word) {
  if (word.size() > 2)
    porter_word<Letter>{word}.stem();
}

template void porter_stem(std::string& word);
template void porter_stem(std::u32string& word);

}  // namespace troupe
