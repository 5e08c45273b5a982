#include "engine/suggest/vocabulary.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

#include "engine/base/likeness.hpp"
#include "engine/index/format/field_reader.hpp"
#include "engine/index/term_walk.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/search/pacer.hpp"

namespace troupe {
namespace {

/// A longer token is no word that anybody misspelled.
constexpr std::size_t longest_word = 255;

std::uint64_t occurrences_in(const postings& list) noexcept {
  std::uint64_t total = 0;
  for (std::size_t block = 0; block < list.block_count(); ++block) {
    const auto last_rank = static_cast<std::uint32_t>(block * block_size + list.docs_in(block) - 1);
    const position_list last = list.positions(last_rank);
    total += last.first + last.size;
  }
  return total;
}

/// How many documents a correction must be in more of. Nothing if the word needs no correcting.
std::optional<std::uint64_t> frequency_to_beat(std::uint64_t own, std::uint64_t doc_count,
                                               const spelling_options& options) noexcept {
  const auto documents = static_cast<float>(doc_count);
  const float most = options.max_term_freq >= 1 ? options.max_term_freq
                                                : std::ceil(options.max_term_freq * documents);
  if ((options.mode == suggest_mode::missing && own > 0) || static_cast<float>(own) > most)
    return std::nullopt;
  const float floor = options.min_doc_freq >= 1
                          ? options.min_doc_freq
                          : std::max(1.0F, std::floor(options.min_doc_freq * documents)) - 1;
  return std::max(options.mode == suggest_mode::popular ? own : 0,
                  static_cast<std::uint64_t>(std::min(floor, documents)));
}

/// The `size` likest of the `neighbours` that qualify, as Lucene picks them: once there are enough,
/// a term is not measured unless its score by edits beats the worst of them.
std::vector<suggest_option> inspect(std::string_view word, std::vector<suggest_option> neighbours,
                                    std::uint64_t to_beat, std::size_t size,
                                    const spelling_options& options) {
  const auto liker = [](const suggest_option& left, const suggest_option& right) {
    return std::tie(right.score, left.text) < std::tie(left.score, right.text);
  };
  std::vector<suggest_option> best;
  for (suggest_option& each : neighbours) {
    if (each.frequency <= to_beat || (best.size() == size && each.score <= best.front().score))
      continue;
    if (options.distance != string_distance::internal)
      each.score = likeness_by(options.distance, word, each.text);
    if (each.score < options.accuracy)
      continue;
    best.push_back(std::move(each));
    std::ranges::push_heap(best, liker);
    if (best.size() > size) {
      std::ranges::pop_heap(best, liker);
      best.pop_back();
    }
  }
  return best;
}

}  // namespace

vocabulary::vocabulary(const view& documents, const field_mapping* field)
    : doc_count_(documents.doc_count()) {
  if (field == nullptr || !field->indexed || !field->term_prefix.empty() ||
      (field->type != field_type::text && field->type != field_type::keyword))
    return;
  for_each_dictionary(documents, field->name, [this](const field_reader& reader) {
    readers_.push_back(&reader);
    token_count_ += reader.token_count();
  });
}

std::uint64_t vocabulary::size() const {
  return readers_.size() == 1 ? readers_[0]->terms().term_count() : doc_count_;
}

std::uint64_t vocabulary::doc_frequency(std::string_view term) const {
  std::uint64_t total = 0;
  for (const field_reader* reader : readers_)
    if (term_cursor terms = reader->terms(); terms.find(term))
      total += terms.list().doc_count;
  return total;
}

std::uint64_t vocabulary::occurrences(std::string_view term) {
  if (const auto known = occurrences_.find(term); known != occurrences_.end())
    return known->second;
  std::uint64_t total = 0;
  for (const field_reader* reader : readers_)
    if (term_cursor terms = reader->terms(); terms.find(term))
      total += reader->layout().postings >= postings_detail::frequencies
                   ? occurrences_in(reader->list(terms.list()))
                   : terms.list().doc_count;
  occurrences_.emplace(term, total);
  return total;
}

std::vector<suggest_option> vocabulary::neighbours(std::string_view word, const edit_limits& limits,
                                                   pacer& pace) const {
  const automaton wanted = automaton::from_spelling(word, limits);
  const std::size_t length = letter_count(word);
  std::map<std::string, suggest_option> found;
  const auto add = [&](const term_cursor& terms, automaton::state reached) {
    if (const std::uint32_t edits = wanted.edits(reached); edits > 0) {
      suggest_option& option = found[std::string{terms.term()}];
      option.score = spelling_likeness(edits, length, letter_count(terms.term()));
      option.frequency += terms.list().doc_count;
    }
    return true;
  };
  for (const field_reader* reader : readers_)
    for_each_accepted(reader->terms(), wanted, add, [&pace] { pace.step(); });
  std::vector<suggest_option> ordered;
  ordered.reserve(found.size());
  for (const auto& [term, option] : found)
    ordered.push_back({term, option.score, option.frequency});
  return ordered;
}

std::vector<suggest_option> vocabulary::corrections(std::string_view word,
                                                    const spelling_options& options,
                                                    std::size_t size, pacer& pace) const {
  pace.step();
  const std::size_t length = letter_count(word);
  if (empty() || length < options.min_word_length || length > longest_word)
    return {};
  const std::optional<std::uint64_t> to_beat =
      frequency_to_beat(doc_frequency(word), doc_count_, options);
  if (!to_beat)
    return {};
  // Two edits are tried only if one finds too few, and never in the first letter.
  const std::size_t inspections = size * options.max_inspections;
  std::vector<suggest_option> best;
  for (std::uint32_t edits = 1; edits <= options.max_edits && best.size() < inspections; ++edits) {
    const edit_limits limits{edits, std::max(options.prefix_length, edits - 1)};
    for (suggest_option& each :
         inspect(word, neighbours(word, limits, pace), *to_beat, inspections, options))
      best.push_back(std::move(each));
  }
  std::ranges::sort(best, [&options](const suggest_option& left, const suggest_option& right) {
    return comes_before(left, right, options.frequent_first);
  });
  const auto same_text = [](const auto& left, const auto& right) {
    return left.text == right.text;
  };
  best.erase(std::unique(best.begin(), best.end(), same_text), best.end());
  best.resize(std::min(best.size(), size));
  return best;
}

void suggest_terms(const suggest_task& task, const spelling_options& options,
                   suggest_entry& entry) {
  const vocabulary words{task.shard.documents, &task.field};
  for (suggest_option& each :
       words.corrections(entry.text, options, task.wanted.shard_size, task.pace))
    task.add(entry, std::move(each));
}

}  // namespace troupe
