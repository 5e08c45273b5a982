#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/message.hpp"
#include "engine/suggest/suggest.hpp"
#include "engine/suggest/suggestions.hpp"

namespace troupe {
namespace {

using entry_reader = schema::Suggestions::Entry::Reader;
using option_reader = schema::Suggestions::Option::Reader;

constexpr std::uint64_t max_frequency = std::uint64_t{1} << 32;

struct placed_option {
  suggest_option option;
  /// Of its shard, and among that shard's options.
  std::uint32_t slot;
  std::size_t rank;
};

struct merged_entry {
  /// Its options are those below.
  suggest_entry head;
  std::vector<placed_option> options{};
};

suggest_option copy_of(option_reader option) {
  return {std::string{as_view(option.getText())},
          option.getScore(),
          option.getFrequency(),
          std::string{as_view(option.getHighlighted())},
          option.getCollateMatch(),
          std::string{as_view(option.getHit())}};
}

void sort_options(std::vector<placed_option>& options, bool frequent_first) {
  std::ranges::sort(options, [&](const placed_option& left, const placed_option& right) {
    if (comes_before(left.option, right.option, frequent_first))
      return true;
    return !comes_before(right.option, left.option, frequent_first) &&
           std::tie(left.slot, left.rank) < std::tie(right.slot, right.rank);
  });
}

/// Makes the options that have one text into one.
void unite_corrections(std::vector<placed_option>& options) {
  std::ranges::sort(options, [](const placed_option& left, const placed_option& right) {
    return std::tie(left.option.text, left.slot, left.rank) <
           std::tie(right.option.text, right.slot, right.rank);
  });
  std::vector<placed_option> united;
  for (placed_option& each : options) {
    if (united.empty() || united.back().option.text != each.option.text) {
      united.push_back(std::move(each));
      continue;
    }
    suggest_option& kept = united.back().option;
    kept.score = std::max(kept.score, each.option.score);
    kept.frequency += each.option.frequency;
    kept.collate_match = kept.collate_match || each.option.collate_match;
  }
  options = std::move(united);
}

void keep_best_completions(std::vector<placed_option>& options, std::size_t size,
                           bool skip_duplicates) {
  sort_options(options, false);
  std::set<std::string> seen;
  std::vector<placed_option> best;
  for (placed_option& each : options)
    if (best.size() < size && (!skip_duplicates || seen.insert(each.option.text).second))
      best.push_back(std::move(each));
  options = std::move(best);
}

void write_option(json_writer& out, const suggest_option& option, const suggester& wanted) {
  out.begin_object().key("text").string(option.text);
  if (const auto* phrase = std::get_if<phrase_options>(&wanted.options)) {
    if (phrase->highlight)
      out.key("highlighted").string(option.highlighted);
    out.key("score").real(option.score);
    if (phrase->collate && phrase->collate->prune)
      out.key("collate_match").boolean(option.collate_match);
  } else if (std::holds_alternative<spelling_options>(wanted.options)) {
    out.key("score").real(option.score);
    out.key("freq").integer(static_cast<std::int64_t>(option.frequency));
  } else {
    out.raw(std::string_view{option.hit}.substr(1, option.hit.size() - 2));
  }
  out.end_object();
}

void write_entry(json_writer& out, merged_entry& entry, const suggester& wanted, bool is_merged) {
  if (std::holds_alternative<phrase_options>(wanted.options))
    std::erase_if(entry.options, [&entry](const placed_option& each) {
      return each.option.score <= entry.head.cutoff;
    });
  const auto* spelling = std::get_if<spelling_options>(&wanted.options);
  if (is_merged)
    sort_options(entry.options, spelling != nullptr && spelling->frequent_first);
  else  // A shard has ordered phrases by their scores before those were rounded.
    std::ranges::sort(entry.options, {}, &placed_option::rank);
  out.begin_object().key("text").string(entry.head.text);
  out.key("offset").integer(entry.head.offset).key("length").integer(entry.head.length);
  out.key("options").begin_array();
  for (std::size_t rank = 0; rank < entry.options.size() && rank < wanted.size; ++rank)
    write_option(out, entry.options[rank].option, wanted);
  out.end_array().end_object();
}

bool is_object_with_members(std::string_view json) {
  try {
    return json.starts_with('{') && json.ends_with('}') && !json_document{json}.root().empty();
  } catch (const error&) {
    return false;
  }
}

bool is_sound_entry(entry_reader entry, const suggester& wanted) {
  if (entry.getOptions().size() > wanted.shard_size || std::isnan(entry.getCutoff()))
    return false;
  const bool has_hits = std::holds_alternative<completion_options>(wanted.options);
  for (const option_reader option : entry.getOptions())
    if (std::isnan(option.getScore()) || option.getFrequency() > max_frequency ||
        (has_hits && !is_object_with_members(as_view(option.getHit()))))
      return false;
  return true;
}

}  // namespace

bool is_sound_answer(const suggest_request& request, schema::Suggestions::Reader answer) {
  if (answer.getSuggesters().size() != request.suggesters.size())
    return false;
  auto wanted = request.suggesters.begin();
  for (const auto own : answer.getSuggesters()) {
    if (own.getEntries().size() > max_suggest_entries)
      return false;
    for (const entry_reader entry : own.getEntries())
      if (!is_sound_entry(entry, *wanted))
        return false;
    ++wanted;
  }
  return true;
}

struct suggestion_merger::merged {
  void add(const suggester& wanted, std::uint32_t slot,
           schema::Suggestions::Suggester::Reader answer) {
    if (++answers == 1)
      for (const entry_reader entry : answer.getEntries())
        entries.push_back(
            {{std::string{as_view(entry.getText())}, entry.getOffset(), entry.getLength()}});
    lines_up = lines_up && answer.getEntries().size() == entries.size();
    for (unsigned place = 0; lines_up && place < entries.size(); ++place) {
      const entry_reader entry = answer.getEntries()[place];
      merged_entry& into = entries[place];
      lines_up = as_view(entry.getText()) == into.head.text;
      into.head.cutoff = std::max(into.head.cutoff, entry.getCutoff());
      std::size_t rank = 0;
      for (const option_reader option : entry.getOptions())
        into.options.push_back({copy_of(option), slot, rank++});
      if (const auto* completion = std::get_if<completion_options>(&wanted.options))
        keep_best_completions(into.options, wanted.size, completion->skip_duplicates);
      else
        unite_corrections(into.options);
    }
  }

  std::vector<merged_entry> entries;
  std::size_t answers = 0;
  /// Whether all shards split the text alike.
  bool lines_up = true;
};

suggestion_merger::suggestion_merger(const suggest_request& request)
    : request_(&request), suggesters_(request.suggesters.size()) {}

suggestion_merger::suggestion_merger(suggestion_merger&& other) noexcept = default;
suggestion_merger& suggestion_merger::operator=(suggestion_merger&& other) noexcept = default;
suggestion_merger::~suggestion_merger() = default;

void suggestion_merger::add(std::uint32_t slot, schema::Suggestions::Reader answer) {
  const auto answers = answer.getSuggesters();
  for (unsigned place = 0; place < answers.size() && place < suggesters_.size(); ++place)
    suggesters_[place].add(request_->suggesters[place], slot, answers[place]);
}

std::string suggestion_merger::finish(bool typed_keys) {
  std::string json;
  json_writer out{json};
  out.begin_object();
  for (std::size_t place = 0; place < suggesters_.size(); ++place) {
    const suggester& wanted = request_->suggesters[place];
    if (!suggesters_[place].lines_up)
      throw error{errors::illegal_argument,
                  "Can't merge suggest result [{}], this might be caused by suggest calls across "
                  "multiple indices with different analysis chains.",
                  wanted.name};
    out.key(typed_keys ? fmt::format("{}#{}", type_of(wanted), wanted.name)
                       : std::string{wanted.name});
    out.begin_array();
    for (merged_entry& entry : suggesters_[place].entries)
      write_entry(out, entry, wanted, suggesters_[place].answers > 1);
    out.end_array();
  }
  out.end_object();
  return json;
}

}  // namespace troupe
