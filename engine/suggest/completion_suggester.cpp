#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/base/json_writer.hpp"
#include "engine/base/likeness.hpp"
#include "engine/index/format/field_reader.hpp"
#include "engine/index/term_walk.hpp"
#include "engine/mapping/completion.hpp"
#include "engine/mapping/completion_terms.hpp"
#include "engine/query/pattern_queries.hpp"
#include "engine/search/nested_blocks.hpp"
#include "engine/search/pacer.hpp"
#include "engine/suggest/heaviest_terms.hpp"
#include "engine/suggest/suggestions.hpp"
#include "engine/suggest/wanted_contexts.hpp"

namespace troupe {
namespace {

/// What a completion may begin with, and in which contexts.
class wanted_beginnings {
public:
  wanted_beginnings(const suggest_task& task, const completion_options& options)
      : contexts_(options.contexts, task.field),
        is_fuzzy_(options.fuzzy),
        counts_only_ascii_(options.fuzzy && !options.fuzzy->limits.counts_bytes),
        pace_(task.pace) {
    query_reader limits{&task.shard.fields, task.shard.context};
    if (options.is_regex) {
      require_short_regexp(limits, task.wanted.pattern);
      automata_.push_back(
          admit(limits, automaton::from_regexp(task.wanted.pattern, options.regex)));
      return;
    }
    // As in Elasticsearch, the suggester's own `analyzer` has no say.
    readings_ =
        readings_of(task.wanted.pattern, *task.field.search_analyzer, *task.field.completion);
    for (const std::string& reading : readings_)
      automata_.push_back(admit(limits, automaton_for(reading, options.fuzzy)));
  }

  /// The terms that begin so, in order.
  [[nodiscard]] std::vector<boosted_range> find(const term_cursor& terms) const {
    std::vector<boosted_range> found;
    if (contexts_.choices().empty())
      add_ranges(terms, {}, 0, found);
    for (const auto& [key, chosen] : contexts_.choices()) {
      if (!chosen.is_prefix) {
        add_in_context(terms, key, found);
        continue;
      }
      term_cursor next = terms;
      for (bool more = next.seek(key); more && next.term().starts_with(key);) {
        const std::string context{context_of(next.term())};
        add_in_context(terms, context, found);
        more = next.seek(context + static_cast<char>(context_end + 1));
      }
    }
    return outermost(std::move(found));
  }

private:
  static automaton automaton_for(std::string_view reading,
                                 const std::optional<fuzzy_completion>& fuzzy) {
    if (!fuzzy || (fuzzy->limits.counts_bytes ? reading.size() : letter_count(reading)) <
                      std::max(fuzzy->min_length, fuzzy->limits.prefix_length + 1))
      return automaton::from_text(reading);
    return automaton::from_spelling(reading, fuzzy->limits);
  }

  /// Two ranges are apart, or one holds the other.
  static std::vector<boosted_range> outermost(std::vector<boosted_range> ranges) {
    std::ranges::sort(ranges, [](const boosted_range& left, const boosted_range& right) {
      return std::tie(left.terms.first, right.terms.end, left.boost) <
             std::tie(right.terms.first, left.terms.end, right.boost);
    });
    std::vector<boosted_range> kept;
    for (const boosted_range& each : ranges)
      if (kept.empty() || kept.back().terms.end <= each.terms.first)
        kept.push_back(each);
    return kept;
  }

  void add_in_context(const term_cursor& terms, const std::string& key,
                      std::vector<boosted_range>& out) const {
    const float boost = contexts_.boost_of(key);
    add_ranges(terms, key + context_end, boost, out);
    // The separator after a context is optional, so a prefix may spend it on a removed token.
    add_ranges(terms, key + context_end + token_separator, boost, out);
  }

  void add_ranges(const term_cursor& terms, std::string_view lead, float context_boost,
                  std::vector<boosted_range>& out) const {
    const auto add = [&](std::string_view beginning, ordinal_range range) {
      if (lead.ends_with(context_end) && beginning.starts_with(token_separator))
        beginning.remove_prefix(1);
      out.push_back({range, context_boost + static_cast<float>(letters_right(beginning))});
    };
    for (const auto& wanted : automata_) {
      pace_.step();
      for_each_accepted_prefix(terms, lead, *wanted, add, [this] { pace_.step(); });
    }
  }

  /// A fuzzy completion is boosted by how many of its first bytes are the prefix's own.
  [[nodiscard]] std::ptrdiff_t letters_right(std::string_view beginning) const noexcept {
    if (counts_only_ascii_)
      beginning = {beginning.begin(), std::ranges::find_if(beginning, [](char byte) {
                     return static_cast<unsigned char>(byte) >= 0x80;
                   })};
    std::ptrdiff_t most = 0;
    if (is_fuzzy_)
      for (const std::string& reading : readings_)
        most = std::max(most, std::ranges::mismatch(beginning, reading).in1 - beginning.begin());
    return most;
  }

  wanted_contexts contexts_;
  bool is_fuzzy_;
  /// With `unicode_aware`, Lucene compares bytes with code points, which agree only in ASCII.
  bool counts_only_ascii_;
  pacer& pace_;
  std::vector<std::string> readings_;
  std::vector<std::shared_ptr<const automaton>> automata_;
};

struct completion {
  [[nodiscard]] bool operator<(const completion& other) const noexcept {
    return std::tie(other.score, input, doc) < std::tie(score, other.input, other.doc);
  }

  float score;
  std::string input;
  /// In the view.
  doc_id doc;
};

/// The best completions of a shard, one for each document.
class best_completions {
public:
  best_completions(const suggest_task& task, bool skip_duplicates) noexcept
      : size_(task.wanted.shard_size),
        skips_duplicates_(skip_duplicates),
        has_contexts_(!task.field.completion->contexts.empty()),
        pace_(task.pace) {}

  void search(const live_segment& segment, doc_id base, const field_reader& field,
              std::span<const boosted_range> ranges) {
    // Among equal scores the terms' order decides what is seen, and that of inputs what is kept.
    // Lucene looks at no more than this many, and so the same ones win.
    unseen_ = size_ * ranges.size();
    block_array<doc_id> docs;
    for (heaviest_terms terms{field.terms(), ranges}; terms.next();) {
      const postings list = field.list(terms.current().list());
      for (std::size_t block = 0; block < list.block_count(); ++block) {
        pace_.step();
        if (skips_duplicates_ && is_outdone(input_of(terms.current().term()), terms.score()))
          break;
        list.read_docs(block, docs.data());
        for (const doc_id doc : std::span{docs}.first(list.docs_in(block)))
          if (!segment.is_deleted(doc) && !offer(terms.current().term(), terms.score(), base + doc))
            return;
      }
    }
  }

  [[nodiscard]] const std::set<completion>& kept() const noexcept { return kept_; }
  /// The keys of those that the search came across.
  [[nodiscard]] const std::set<std::string>& contexts_of(doc_id doc) const {
    return contexts_.at(doc);
  }

private:
  [[nodiscard]] bool is_outdone(std::string_view input, float score) const {
    const auto twin = by_input_.find(input);
    return twin != by_input_.end() && twin->second.score >= score;
  }

  /// False if the rest of the segment has nothing to add.
  bool offer(std::string_view term, float score, doc_id doc) {
    const completion offered{score, std::string{input_of(term)}, doc};
    if (skips_duplicates_ && is_outdone(offered.input, score))
      return true;
    const auto [contexts, is_new] = contexts_.try_emplace(doc);
    if (has_contexts_)
      contexts->second.emplace(context_of(term));
    if (!is_new)
      return kept_.size() < size_ || score >= kept_.rbegin()->score;
    if (skips_duplicates_) {
      const auto [twin, is_first] = by_input_.try_emplace(offered.input, offered);
      if (!is_first)
        kept_.erase(std::exchange(twin->second, offered));
    }
    if (kept_.size() == size_ && *kept_.rbegin() < offered)
      return false;
    kept_.insert(offered);
    if (kept_.size() > size_)
      kept_.erase(std::prev(kept_.end()));
    return --unseen_ > 0;
  }

  std::size_t size_;
  bool skips_duplicates_;
  bool has_contexts_;
  pacer& pace_;
  std::size_t unseen_ = 0;
  std::set<completion> kept_;
  /// Has each document that was offered.
  std::map<doc_id, std::set<std::string>> contexts_;
  /// If duplicates are skipped: the best that was offered.
  std::map<std::string, completion, std::less<>> by_input_;
};

/// That of the field, or one around it that includes its values.
std::string_view nested_path_of(doc_id doc, const suggest_task& task) {
  const view::location where = task.shard.documents.locate(doc);
  const nested_blocks blocks{where.in.data()};
  std::string_view path = task.field.nested_path;
  while (!path.empty() && blocks.level_of(path) != blocks.level_at(where.doc))
    path = task.shard.fields.nested_parent(path);
  return path;
}

void add_contexts(std::string& hit, const std::set<std::string>& keys,
                  const completion_mapping& options) {
  if (keys.empty())
    return;
  hit.back() = ',';
  json_writer out{hit};
  out.key("contexts").begin_object();
  for (auto key = keys.begin(); key != keys.end();) {
    const char place = key->front();
    out.key(options.contexts[place].name).begin_array();
    for (; key != keys.end() && key->front() == place; ++key)
      out.string(std::string_view{*key}.substr(1));
    out.end_array();
  }
  out.end_object().end_object();
}

}  // namespace

void suggest_completions(const suggest_task& task, const completion_options& options,
                         completion_hit_writer write_hit, suggest_entry& entry) {
  const wanted_beginnings beginnings{task, options};
  best_completions best{task, options.skip_duplicates};
  const view& documents = task.shard.documents;
  for (std::size_t index = 0; index < documents.segments().size(); ++index) {
    const live_segment& segment = documents.segments()[index];
    const field_reader* field = segment.data().field(task.field.name);
    if (field != nullptr && field->docs_with_terms() > 0)
      best.search(segment, documents.base(index), *field, beginnings.find(field->terms()));
  }
  for (const completion& each : best.kept()) {
    if (entry.options.size() == task.wanted.size)
      break;
    suggest_option option{.text = each.input,
                          .score = each.score,
                          .hit = write_hit(each.doc, each.score, nested_path_of(each.doc, task))};
    add_contexts(option.hit, best.contexts_of(each.doc), *task.field.completion);
    task.add(entry, std::move(option));
  }
}

}  // namespace troupe
