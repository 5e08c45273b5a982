#include "engine/suggest/suggest.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <variant>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/error.hpp"
#include "engine/base/message.hpp"
#include "engine/base/utf16_cursor.hpp"
#include "engine/base/utf8.hpp"
#include "engine/index/format/field_reader.hpp"
#include "engine/index/term_walk.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/search/pacer.hpp"
#include "engine/suggest/suggestions.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_answer_bytes = std::size_t{64} << 20;

// In microseconds.
constexpr std::uint64_t word_cost = 50;
constexpr std::uint64_t completion_cost = 5;
constexpr std::uint64_t broad_cost = 2000;

suggest_task make_task(const suggester& wanted, const suggest_source& shard,
                       absl::FunctionRef<bool()> should_stop, pacer& pace,
                       std::size_t& answer_bytes) {
  const field_mapping* field = shard.fields.find(wanted.field);
  if (field == nullptr)
    throw error{errors::illegal_argument, "no mapping found for field [{}]", wanted.field};
  const bool completes = std::holds_alternative<completion_options>(wanted.options);
  if (completes && !field->completion)
    throw error{errors::illegal_argument, "Field [{}] is not a completion suggest field",
                wanted.field};
  if (!completes && field->completion)
    throw error{errors::illegal_argument, "The [{}] suggester cannot use the completion field [{}]",
                type_of(wanted), wanted.field};
  const auto& splitter = field->search_analyzer ? field->search_analyzer : field->normalizer;
  suggest_task task{wanted, shard, *field, splitter, should_stop, pace, answer_bytes};
  if (!wanted.analyzer_name.empty())
    task.splitter = task.analyzer_named(wanted.analyzer_name);
  return task;
}

/// One for each token of a term suggester's text, or one for all of another's.
std::vector<suggest_entry> entries_of(const suggest_task& task) {
  const std::string_view text = task.wanted.text;
  if (!std::holds_alternative<spelling_options>(task.wanted.options))
    return {{std::string{text}, 0, static_cast<std::uint32_t>(utf16_size(text))}};
  token_list list;
  task.analyze(list);
  if (list.tokens.size() > max_suggest_entries)
    throw error{errors::illegal_argument, "A term suggester takes at most [{}] tokens",
                max_suggest_entries};
  std::vector<suggest_entry> entries;
  entries.reserve(list.tokens.size());
  utf16_cursor offsets{text, 0};
  for (const token& each : list.tokens) {
    const auto start = static_cast<std::uint32_t>(offsets.at(each.start));
    const auto end = static_cast<std::uint32_t>(offsets.at(each.end));
    entries.push_back({std::string{list.term(each)}, start, end - start});
  }
  return entries;
}

void find_options(const suggest_task& task, completion_hit_writer write_hit, suggest_entry& entry) {
  if (const auto* spelling = std::get_if<spelling_options>(&task.wanted.options))
    suggest_terms(task, *spelling, entry);
  else if (const auto* phrase = std::get_if<phrase_options>(&task.wanted.options))
    suggest_phrases(task, *phrase, entry);
  else
    suggest_completions(task, std::get<completion_options>(task.wanted.options), write_hit, entry);
}

void write_entry(const suggest_entry& entry, schema::Suggestions::Entry::Builder out) {
  out.setText(as_data(entry.text));
  out.setOffset(entry.offset);
  out.setLength(entry.length);
  out.setCutoff(entry.cutoff);
  auto option = entry.options.begin();
  for (auto written : out.initOptions(static_cast<unsigned>(entry.options.size()))) {
    written.setText(as_data(option->text));
    written.setScore(option->score);
    written.setFrequency(option->frequency);
    written.setHighlighted(as_data(option->highlighted));
    written.setCollateMatch(option->collate_match);
    written.setHit(as_data(option->hit));
    ++option;
  }
}

std::uint64_t spelling_cost(const suggester& wanted, std::string_view field,
                            const spelling_options& options, const view& documents) {
  constexpr std::size_t bytes_per_word = 5;
  std::uint64_t nanoseconds = 0;
  for_each_dictionary(documents, field, [&](const field_reader& reader) {
    nanoseconds +=
        walk_cost(reader.terms().term_count(), {options.max_edits, options.prefix_length});
  });
  return (wanted.text.size() / bytes_per_word + 1) * (word_cost + nanoseconds / 1000);
}

std::uint64_t cost_of(const suggester& wanted, const suggest_source& shard) {
  if (const auto* spelling = std::get_if<spelling_options>(&wanted.options)) {
    const field_mapping* field = shard.fields.find(wanted.field);
    return field == nullptr ? 0 : spelling_cost(wanted, field->name, *spelling, shard.documents);
  }
  const auto* completion = std::get_if<completion_options>(&wanted.options);
  const bool is_narrow = completion != nullptr && !completion->is_regex && !completion->fuzzy &&
                         completion->contexts == nullptr;
  return (is_narrow ? 0 : broad_cost) + wanted.text.size() +
         completion_cost * wanted.shard_size * (shard.documents.segments().size() + 1);
}

}  // namespace

bool comes_before(const suggest_option& left, const suggest_option& right,
                  bool frequent_first) noexcept {
  if (frequent_first && left.frequency != right.frequency)
    return left.frequency > right.frequency;
  return std::tie(right.score, right.frequency, left.text) <
         std::tie(left.score, left.frequency, right.text);
}

void suggest_task::add(suggest_entry& entry, suggest_option option) const {
  answer_bytes +=
      sizeof option + option.text.size() + option.highlighted.size() + option.hit.size();
  if (answer_bytes > max_answer_bytes)
    throw error{errors::circuit_breaking,
                "the suggestions of one shard take more than [{}] bytes; ask for fewer",
                max_answer_bytes};
  entry.options.push_back(std::move(option));
}

std::shared_ptr<const analyzer> suggest_task::analyzer_named(std::string_view name) const {
  auto found = shard.fields.find_analyzer(name);
  if (!found)
    throw error{errors::illegal_argument, "analyzer [{}] doesn't exists", name};
  return found;
}

void suggest_task::analyze(token_list& out) const {
  (splitter ? splitter : built_in_analyzer("keyword"))->analyze(wanted.text, out);
}

std::chrono::microseconds suggest_cost(const suggest_request& request,
                                       const suggest_source& shard) {
  std::chrono::microseconds cost{};
  for (const suggester& wanted : request.suggesters)
    cost += std::chrono::microseconds{cost_of(wanted, shard)};
  return cost;
}

bool suggest(const suggest_request& request, const suggest_source& shard,
             completion_hit_writer write_hit, absl::FunctionRef<bool()> should_stop,
             schema::Suggestions::Builder out) {
  pacer pace{should_stop};
  std::size_t answer_bytes = 0;
  bool is_stopped = false;
  auto wanted = request.suggesters.begin();
  for (auto answer : out.initSuggesters(static_cast<unsigned>(request.suggesters.size()))) {
    const suggest_task task = make_task(*wanted++, shard, should_stop, pace, answer_bytes);
    std::vector<suggest_entry> entries = entries_of(task);
    auto entry = entries.begin();
    for (auto written : answer.initEntries(static_cast<unsigned>(entries.size()))) {
      try {
        if (!is_stopped)
          find_options(task, write_hit, *entry);
      } catch (const search_stopped&) {
        is_stopped = true;  // The entries must still line up with other shards'.
      }
      write_entry(*entry++, written);
    }
  }
  return !is_stopped;
}

}  // namespace troupe
