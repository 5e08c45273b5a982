#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/suggest/suggest_request.hpp"

// Scores the ways to correct a phrase as a noisy channel: by how likely the words are to follow
// each other, and by how likely each is to have been typed as it was.
namespace troupe {

class pacer;
class vocabulary;

/// A word that may have been meant at one place of the phrase.
struct word_choice {
  std::string term;
  /// In the field that it was drawn from.
  std::uint64_t occurrences = 0;
  /// That it was typed as the phrase has it.
  double likelihood = 1;
  bool is_original = false;
};

/// The choices for one place, ordered by their terms. One is the original.
using word_choices = std::vector<word_choice>;

/// Tells how likely a word is by the counts of a field's shingles.
class phrase_model {
public:
  /// Borrows both.
  phrase_model(vocabulary& shingles, const phrase_options& options, std::size_t gram_size);

  /// How many earlier words count: 0, 1 or 2.
  [[nodiscard]] std::size_t memory() const noexcept { return memory_; }

  /// The decimal logarithm for the last of `words`, which has up to `memory` before it. Never NaN.
  [[nodiscard]] double log_score(std::span<const word_choice* const> words);

private:
  [[nodiscard]] double count(std::initializer_list<const word_choice*> words);
  [[nodiscard]] double unigram(const word_choice* word);
  [[nodiscard]] double bigram(const word_choice* before, const word_choice* word);
  [[nodiscard]] double trigram(const word_choice* first, const word_choice* before,
                               const word_choice* word);

  vocabulary& shingles_;
  std::string_view separator_;
  smoothing_options smoothing_;
  std::size_t memory_;
  double tokens_;
  double terms_;
};

struct scored_phrase {
  /// For each place, the number of its choice.
  std::u16string picks;
  double log_score = 0;
};

/// The `size` likeliest phrases that differ from the original in at most `max_errors` places, best
/// first. Takes time in proportion to the places, not to all the phrases. Throws a 400 if there are
/// too many choices even so.
[[nodiscard]] std::vector<scored_phrase> likeliest_phrases(std::span<const word_choices> places,
                                                           std::size_t max_errors, std::size_t size,
                                                           phrase_model& model, pacer& pace);

}  // namespace troupe
