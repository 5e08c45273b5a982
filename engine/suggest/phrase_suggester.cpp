#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/error.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/suggest/collate.hpp"
#include "engine/suggest/phrase_model.hpp"
#include "engine/suggest/suggestions.hpp"
#include "engine/suggest/vocabulary.hpp"

namespace troupe {
namespace {

struct candidate {
  word_choice word;
  /// Decides which candidates for a place are kept.
  double promise;
};

/// Draws corrections for words from one field.
class generator {
public:
  generator(const suggest_task& task, const generator_options& options, double real_word_likelihood)
      : options_(options),
        words_(task.shard.documents, task.shard.fields.find(options.field)),
        before_(options.pre_filter.empty() ? nullptr : task.analyzer_named(options.pre_filter)),
        after_(options.post_filter.empty() ? nullptr : task.analyzer_named(options.post_filter)),
        real_word_likelihood_(real_word_likelihood) {}

  [[nodiscard]] bool is_empty() const noexcept { return words_.empty(); }

  [[nodiscard]] std::uint64_t doc_frequency(std::string_view term) {
    return words_.doc_frequency(filtered(term));
  }

  /// A token of the text as a candidate.
  [[nodiscard]] candidate as_typed(std::string_view term) {
    const std::uint64_t occurrences = words_.occurrences(filtered(term));
    return {{std::string{term}, occurrences, real_word_likelihood_},
            real_word_likelihood_ * share(occurrences)};
  }

  /// `typed_frequency` is the number of documents that have `term`.
  [[nodiscard]] std::vector<candidate> draw(std::string_view term, std::uint64_t typed_frequency,
                                            pacer& pace) {
    spelling_options spelling = options_.spelling;
    if (spelling.mode != suggest_mode::always)
      spelling.min_doc_freq = std::max(spelling.min_doc_freq, frequency_floor(typed_frequency));
    std::vector<candidate> drawn;
    for (const suggest_option& found :
         words_.corrections(filtered(term), spelling, options_.size, pace)) {
      const std::uint64_t occurrences = words_.occurrences(found.text);
      const double likelihood = found.score == 1 ? real_word_likelihood_ : found.score;
      add_filtered({{found.text, occurrences, likelihood}, found.score * share(occurrences)},
                   drawn);
    }
    return drawn;
  }

private:
  [[nodiscard]] double share(std::uint64_t occurrences) const noexcept {
    return static_cast<double>(occurrences + 1) / static_cast<double>(words_.token_count() + 1);
  }

  /// A word that the index has is only corrected to a far commoner one.
  [[nodiscard]] float frequency_floor(std::uint64_t typed_frequency) const noexcept {
    const float least = options_.spelling.min_doc_freq;
    const float plateau =
        std::floor(least >= 1 ? least : static_cast<float>(words_.doc_count()) * least);
    const auto typed = static_cast<double>(typed_frequency);
    if (typed <= plateau)
      return 0;
    return static_cast<float>(
        std::round(typed * (std::log10(typed - plateau) * (1 / std::log10(5.0))) + 1));
  }

  [[nodiscard]] std::string filtered(std::string_view term) {
    if (!before_)
      return std::string{term};
    before_->analyze(term, tokens_);
    return tokens_.tokens.empty() ? "" : std::string{tokens_.term(tokens_.tokens.back())};
  }

  void add_filtered(const candidate& found, std::vector<candidate>& out) {
    if (!after_)
      return out.push_back(found);
    after_->analyze(found.word.term, tokens_);
    std::optional<std::uint32_t> last_position;
    for (const token& each : tokens_.tokens) {
      word_choice& word = out.emplace_back(found).word;
      if (std::exchange(last_position, each.position) == each.position ||
          tokens_.term(each) != word.term)
        word = {std::string{tokens_.term(each)}, word.occurrences, real_word_likelihood_};
    }
  }

  generator_options options_;
  vocabulary words_;
  std::shared_ptr<const analyzer> before_;
  std::shared_ptr<const analyzer> after_;
  double real_word_likelihood_;
  token_list tokens_;
};

struct typed_word {
  std::string_view term;
  std::vector<std::string_view> synonyms{};
};

std::vector<typed_word> words_of(const token_list& list, bool force_unigrams) {
  std::vector<typed_word> words;
  std::optional<std::uint32_t> last_position;
  for (const token& each : list.tokens) {
    const bool is_stacked = std::exchange(last_position, each.position) == each.position;
    if (force_unigrams && each.type == token_type::shingle)
      continue;
    if (is_stacked && each.type == token_type::synonym && !words.empty())
      words.back().synonyms.push_back(list.term(each));
    else
      words.push_back({list.term(each)});
  }
  if (words.empty() && !list.tokens.empty())
    throw error{errors::illegal_argument,
                "At least one unigram is required but all tokens were ngrams"};
  return words;
}

/// Those that have terms in this shard.
std::vector<generator> generators_of(const suggest_task& task, const phrase_options& options,
                                     std::optional<shingle_sizes> shingles) {
  std::vector<generator_options> wanted = options.generators;
  if (wanted.empty() && shingles && !shingles->has_unigrams && options.force_unigrams)
    throw error{errors::illegal_argument,
                "The default candidate generator for phrase suggest can't operate on field: [{}] "
                "since it doesn't emit unigrams. If this is intentional try to set the candidate "
                "generator field explicitly",
                task.wanted.field};
  if (wanted.empty())
    wanted.push_back({task.wanted.field});
  std::vector<generator> generators;
  for (const generator_options& each : wanted)
    if (generator made{task, each, options.real_word_error_likelihood}; !made.is_empty())
      generators.push_back(std::move(made));
  return generators;
}

/// The original, and the `size` most promising others. The first generator counts what was typed.
word_choices choices_for(const typed_word& typed, std::vector<generator>& generators,
                         std::size_t size, pacer& pace) {
  generator& first = generators.front();
  // Of two candidates with one term, that of the later generator is kept.
  std::vector<candidate> drawn;
  const std::uint64_t typed_frequency = first.doc_frequency(typed.term);
  for (std::size_t place = generators.size(); place-- > 0;)
    for (candidate& found : generators[place].draw(typed.term, typed_frequency, pace))
      drawn.push_back(std::move(found));
  for (const std::string_view synonym : typed.synonyms)
    if (first.doc_frequency(synonym) > 0)
      drawn.push_back(first.as_typed(synonym));

  const auto term_of = [](const candidate& each) { return std::string_view{each.word.term}; };
  std::ranges::stable_sort(drawn, {}, term_of);
  const auto same = [&](const auto& one, const auto& other) {
    return term_of(one) == term_of(other);
  };
  drawn.erase(std::unique(drawn.begin(), drawn.end(), same), drawn.end());
  std::ranges::stable_sort(drawn, std::greater{}, &candidate::promise);

  word_choices choices{first.as_typed(typed.term).word};
  choices.front().is_original = true;
  for (std::size_t rank = 0; rank < drawn.size() && rank < size; ++rank)
    choices.push_back(std::move(drawn[rank].word));
  std::ranges::stable_sort(choices, {}, &word_choice::term);
  return choices;
}

/// Puts `tags` around each run of corrected words.
std::string spell(const scored_phrase& phrase, std::span<const word_choices> places,
                  highlight_tags tags = {}) {
  const auto is_corrected = [&](std::size_t place) {
    return place < places.size() && !places[place][phrase.picks[place]].is_original;
  };
  std::string text;
  for (std::size_t place = 0; place < places.size(); ++place) {
    text += place > 0 ? " " : "";
    if (is_corrected(place) && (place == 0 || !is_corrected(place - 1)))
      text += tags.pre;
    text += places[place][phrase.picks[place]].term;
    if (is_corrected(place) && !is_corrected(place + 1))
      text += tags.post;
  }
  return text;
}

std::size_t errors_allowed(float max_errors, std::size_t words) noexcept {
  const auto all = static_cast<float>(words);
  const float allowed = max_errors >= 1 ? max_errors : std::round(max_errors * all);
  return static_cast<std::size_t>(std::clamp(allowed, 1.0F, all));
}

}  // namespace

void suggest_phrases(const suggest_task& task, const phrase_options& options,
                     suggest_entry& entry) {
  const std::optional<shingle_sizes> sizes =
      task.splitter ? task.splitter->shingles() : std::nullopt;
  std::vector<generator> generators = generators_of(task, options, sizes);
  vocabulary shingles{task.shard.documents, &task.field};
  if (generators.empty() || shingles.empty())
    return;
  token_list tokens;
  task.analyze(tokens);
  const std::vector<typed_word> words = words_of(tokens, options.force_unigrams);
  if (words.empty() || words.size() >= options.token_limit)
    return;
  std::vector<word_choices> places;
  places.reserve(words.size());
  for (const typed_word& typed : words)
    places.push_back(choices_for(typed, generators, task.wanted.shard_size, task.pace));

  // Elasticsearch raises e to a sum of decimal logarithms, which keeps the order.
  phrase_model model{shingles, options, options.gram_size.value_or(sizes ? sizes->max : 1)};
  const scored_phrase as_typed = likeliest_phrases(places, 0, 1, model, task.pace).front();
  entry.cutoff = options.confidence > 0 ? std::exp(as_typed.log_score) * options.confidence : 0;
  for (const scored_phrase& phrase :
       likeliest_phrases(places, errors_allowed(options.max_errors, places.size()),
                         task.wanted.shard_size, model, task.pace)) {
    const double score = std::exp(phrase.log_score);
    if (score <= entry.cutoff)
      break;
    suggest_option option{spell(phrase, places), static_cast<float>(score)};
    option.collate_match = !options.collate || collates(task, *options.collate, option.text);
    if (options.highlight)
      option.highlighted = spell(phrase, places, *options.highlight);
    if (option.collate_match || options.collate->prune)
      task.add(entry, std::move(option));
  }
}

}  // namespace troupe
