#include <unicode/unorm2.h>

#include <algorithm>
#include <array>
#include <optional>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/token_edits.hpp"

namespace troupe {
namespace {

/// Full-width ASCII becomes ASCII, and half-width Katakana full-width, joined with its voice marks.
void fold_widths(std::u32string& letters) {
  UErrorCode status = U_ZERO_ERROR;
  const UNormalizer2* compatible = unorm2_getNFKCInstance(&status);
  std::size_t size = 0;
  for (char32_t letter : letters) {
    const bool is_voice_mark = letter == 0xFF9E || letter == 0xFF9F;
    if ((letter >= 0xFF01 && letter <= 0xFF5E) || (letter >= 0xFF65 && letter <= 0xFF9F)) {
      std::array<UChar, 2> folded{};
      unorm2_getRawDecomposition(compatible, static_cast<UChar32>(letter), folded.data(),
                                 folded.size(), &status);
      letter = folded[0];
    }
    const bool follows_katakana = size > 0 && letters[size - 1] >= 0x30A6;
    const UChar32 voiced =
        is_voice_mark && follows_katakana
            ? unorm2_composePair(compatible, static_cast<UChar32>(letters[size - 1]),
                                 static_cast<UChar32>(letter))
            : -1;
    if (voiced >= 0)
      letters[size - 1] = static_cast<char32_t>(voiced);
    else
      letters[size++] = letter;
  }
  letters.resize(size);
}

constexpr std::uint32_t bit_of(token_type type) noexcept {
  return 1U << static_cast<unsigned>(type);
}

/// Pairs the characters of adjacent tokens. A bigram is mostly a range of the bytes at hand.
class bigram_writer {
public:
  bigram_writer(token_list& list, bool has_unigrams)
      : list_(list), out_(list), has_unigrams_(has_unigrams) {}

  void run(std::uint32_t paired_types) {
    const std::vector<token>& input = out_.input();
    for (std::size_t index = 0; index < input.size(); ++index) {
      const token& each = input[index];
      const bool is_paired = (paired_types & bit_of(each.type)) != 0;
      if (!is_paired || (last_ && last_->end != each.start))
        end_run();
      if (is_paired)
        add_characters(each);
      else
        out_.add(each, out_.step_of(index));
    }
    end_run();
    out_.finish();
  }

private:
  void add_characters(const token& whole) {
    token letter = whole;
    letter.type = token_type::cjk_single;
    letter.is_keyword = false;
    letter.position_length = 1;
    const std::string_view term = list_.term(whole);
    if (character_after(term, 0) == term.size())
      return add_character(letter);
    term_offsets offsets{list_, whole};
    letters_.clear();
    for (std::size_t start = 0, end = 0; start < term.size(); start = end) {
      end = character_after(term, start);
      token& added = letters_.emplace_back(letter);
      narrow_term(added, start, end);
      if (offsets.are_known()) {
        added.start = offsets.at(start);
        added.end = offsets.at(end);
      }
    }
    for (const token& each : letters_)
      add_character(each);
  }

  void add_character(const token& letter) {
    if (last_) {
      if (has_unigrams_)
        out_.add(*last_, 1);
      token& pair = out_.add(*last_, has_unigrams_ ? 0 : 1);
      pair.type = token_type::cjk_double;
      pair.end = letter.end;
      pair.position_length = has_unigrams_ ? 2 : 1;
      if (pair.term_offset + pair.term_size == letter.term_offset)
        pair.term_size += letter.term_size;
      else
        set_term(list_, pair, std::string{list_.term(pair)}.append(list_.term(letter)));
    }
    is_alone_ = !last_;
    last_ = letter;
  }

  void end_run() {
    if (last_ && (is_alone_ || has_unigrams_))
      out_.add(*last_, 1);
    last_.reset();
  }

  token_list& list_;
  token_writer out_;
  bool has_unigrams_;
  /// The last character of the run, and whether it is also the first.
  std::optional<token> last_;
  bool is_alone_ = false;
  std::vector<token> letters_;
};

}  // namespace

token_filter cjk_width_filter() {
  return {{.normalizes = true}, [](token_list& list) {
            std::u32string letters;
            std::string folded;
            for (token& each : list.tokens) {
              const std::string_view term = list.term(each);
              // Every character that changes begins with this byte.
              if (std::ranges::find(term, '\xEF') == term.end())
                continue;
              decode_letters(term, letters);
              fold_widths(letters);
              encode_letters(letters, folded);
              set_term(list, each, folded);
            }
          }};
}

token_filter make_cjk_bigram_filter(const stage_definition& definition) {
  const word_set ignored{definition.options.list("ignored_scripts")};
  const auto unless_ignored = [&](std::string_view script, token_type type) {
    return ignored.contains(script) ? 0 : bit_of(type);
  };
  const std::uint32_t paired_types = unless_ignored("han", token_type::ideographic) |
                                     unless_ignored("hiragana", token_type::hiragana) |
                                     unless_ignored("katakana", token_type::katakana) |
                                     unless_ignored("hangul", token_type::hangul);
  const bool has_unigrams = definition.options.boolean("output_unigrams", false);
  const stage_traits traits =
      has_unigrams ? stage_traits{.growth = 4, .weight = 2, .in_synonym_rules = rule_role::refused}
                   : stage_traits{.growth = 3};
  return {traits, [=](token_list& list) {
            bigram_writer{list, has_unigrams}.run(paired_types);
            list.has_overlapping_grams |= has_unigrams;
          }};
}

}  // namespace troupe
