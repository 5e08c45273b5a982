#include "engine/suggest/phrase_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/search/pacer.hpp"
#include "engine/suggest/vocabulary.hpp"

namespace troupe {
namespace {

using model_kind = smoothing_options::model;

constexpr double almost_zero = 1e-11;
constexpr std::size_t max_steps = 5'000'000;

/// Phrases that agree in how many errors they have and in the words that the model remembers can go
/// on in the same ways for the same scores. So only the best few of each such group can win.
using phrase_groups = std::map<std::pair<std::size_t, std::u16string>, std::vector<scored_phrase>>;

void keep_best(std::vector<scored_phrase>& phrases, std::size_t size) {
  std::ranges::sort(phrases, [](const scored_phrase& left, const scored_phrase& right) {
    return std::tie(right.log_score, left.picks) < std::tie(left.log_score, right.picks);
  });
  phrases.resize(std::min(phrases.size(), size));
}

class phrase_search {
public:
  phrase_search(std::span<const word_choices> places, std::size_t max_errors, phrase_model& model,
                pacer& pace) noexcept
      : places_(places), max_errors_(max_errors), model_(model), pace_(pace) {}

  /// Adds each choice for `place` to each phrase of the places before it.
  [[nodiscard]] phrase_groups extend(const phrase_groups& groups, std::size_t place) {
    phrase_groups longer;
    for (const auto& [key, phrases] : groups) {
      for (std::size_t pick = 0; pick < places_[place].size(); ++pick) {
        const std::size_t errors = key.first + (places_[place][pick].is_original ? 0 : 1);
        if (errors > max_errors_)
          continue;
        spend(phrases.size() * (1 + place / 8));
        std::u16string recent = key.second + static_cast<char16_t>(pick);
        const double added = log_score(recent, place);
        recent.erase(0, recent.size() - std::min(recent.size(), model_.memory()));
        std::vector<scored_phrase>& group = longer[{errors, std::move(recent)}];
        for (const scored_phrase& each : phrases)
          group.push_back({each.picks + static_cast<char16_t>(pick), each.log_score + added});
      }
    }
    return longer;
  }

private:
  /// `recent` ends with the pick for `place`.
  double log_score(std::u16string_view recent, std::size_t place) {
    std::array<const word_choice*, 3> words{};
    for (std::size_t i = 0; i < recent.size(); ++i)
      words[i] = &places_[place + 1 + i - recent.size()][recent[i]];
    return model_.log_score({words.data(), recent.size()});
  }

  void spend(std::size_t phrases) {
    constexpr std::size_t steps_per_look_up = 4;
    pace_.step();
    steps_ += steps_per_look_up + phrases;
    if (steps_ > max_steps)
      throw error{errors::illegal_argument,
                  "Correcting the phrase takes more than [{}] steps; lower [max_errors], "
                  "[shard_size] or the generators' [size]",
                  max_steps};
  }

  std::span<const word_choices> places_;
  std::size_t max_errors_;
  phrase_model& model_;
  pacer& pace_;
  std::size_t steps_ = 0;
};

}  // namespace

phrase_model::phrase_model(vocabulary& shingles, const phrase_options& options,
                           std::size_t gram_size)
    : shingles_(shingles),
      separator_(options.separator),
      smoothing_(options.smoothing),
      memory_(std::clamp<std::size_t>(gram_size, 1, 3) - 1),
      tokens_(static_cast<double>(shingles.token_count())),
      terms_(static_cast<double>(shingles.size())) {
  if (smoothing_.kind != model_kind::linear)
    return;
  const double sum =
      smoothing_.unigram_lambda + smoothing_.bigram_lambda + smoothing_.trigram_lambda;
  smoothing_.unigram_lambda /= sum;
  smoothing_.bigram_lambda /= sum;
  smoothing_.trigram_lambda /= sum;
}

double phrase_model::count(std::initializer_list<const word_choice*> words) {
  std::string shingle;
  for (const word_choice* word : words)
    shingle.append(word->term).append(separator_);
  shingle.resize(shingle.size() - separator_.size());
  return static_cast<double>(shingles_.occurrences(shingle));
}

double phrase_model::unigram(const word_choice* word) {
  const double extra = smoothing_.kind == model_kind::laplace ? smoothing_.alpha : 1;
  return (extra + count({word})) / (tokens_ + extra * terms_);
}

double phrase_model::bigram(const word_choice* before, const word_choice* word) {
  const double pairs = count({before, word});
  const auto befores = static_cast<double>(before->occurrences);
  switch (smoothing_.kind) {
    case model_kind::laplace:
      return (smoothing_.alpha + pairs) / (befores + smoothing_.alpha * terms_);
    case model_kind::linear:
      return smoothing_.bigram_lambda * (pairs / (0.5 + befores)) +
             smoothing_.unigram_lambda * unigram(word);
    default:
      return pairs == 0 ? smoothing_.discount * unigram(word) : pairs / (befores + almost_zero);
  }
}

double phrase_model::trigram(const word_choice* first, const word_choice* before,
                             const word_choice* word) {
  if (smoothing_.kind == model_kind::linear) {
    // Elasticsearch looks these up backward, and its scores are kept.
    const double backward = count({word, before, first}) / (1 + count({word, before}));
    return smoothing_.trigram_lambda * backward + bigram(before, word);
  }
  const double pairs = count({before, word});
  if (smoothing_.kind == model_kind::laplace)
    return (smoothing_.alpha + count({first, before, word})) / (pairs + smoothing_.alpha * terms_);
  if (pairs == 0)
    return bigram(before, word);
  const double triples = count({first, before, word});
  return triples == 0 ? smoothing_.discount * bigram(before, word)
                      : triples / (pairs + almost_zero);
}

double phrase_model::log_score(std::span<const word_choice* const> words) {
  double chance = 0;
  if (words.size() == 1)
    chance = unigram(words[0]);
  else
    chance = words.size() == 2 ? bigram(words[0], words[1]) : trigram(words[0], words[1], words[2]);
  chance *= words.back()->likelihood;
  return chance > 0 && std::isfinite(chance) ? std::log10(chance)
                                             : -std::numeric_limits<double>::infinity();
}

std::vector<scored_phrase> likeliest_phrases(std::span<const word_choices> places,
                                             std::size_t max_errors, std::size_t size,
                                             phrase_model& model, pacer& pace) {
  phrase_search search{places, max_errors, model, pace};
  phrase_groups groups;
  groups[{}].emplace_back();
  for (std::size_t place = 0; place < places.size(); ++place) {
    groups = search.extend(groups, place);
    for (auto& [key, phrases] : groups)
      keep_best(phrases, size);
  }
  std::vector<scored_phrase> best;
  for (const auto& [key, phrases] : groups)
    best.insert(best.end(), phrases.begin(), phrases.end());
  keep_best(best, size);
  return best;
}

}  // namespace troupe
