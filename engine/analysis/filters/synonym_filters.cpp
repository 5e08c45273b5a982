#include <algorithm>
#include <deque>
#include <span>
#include <utility>

#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/filters/synonym_map.hpp"
#include "engine/analysis/token_edits.hpp"

namespace troupe {
namespace {

token synonym_token(token_list& list, std::string_view term, std::uint32_t start,
                    std::uint32_t end) {
  token made{};
  set_term(list, made, term);
  made.start = start;
  made.end = std::max(start, end);
  made.type = token_type::synonym;
  return made;
}

/// The `synonym` filter: the terms of a synonym are stacked on the tokens from the match on, even
/// if those lie past the match.
class synonym_stacker {
public:
  synonym_stacker(const synonym_map& map, token_list& list) : map_(map), list_(list), out_(list) {}

  void run() {
    const std::vector<token>& input = out_.input();
    for (std::size_t first = 0; first < input.size();) {
      const synonym_map::match match = map_.longest_match(list_, input, first);
      if (match.found != nullptr)
        queue_synonyms(first, match);
      const bool is_kept = match.found == nullptr || match.found->is_kept;
      for (const std::size_t end = first + std::max<std::size_t>(match.size, 1); first < end;
           ++first) {
        if (is_kept)
          out_.add(input[first], out_.step_of(first));
        add_queued(is_kept ? 0 : 1);
      }
    }
    while (!queued_.empty())
      add_queued(1);
    out_.finish();
  }

private:
  void queue_synonyms(std::size_t first, const synonym_map::match& match) {
    const std::vector<token>& input = out_.input();
    for (const synonym_map::phrase_id id : match.found->synonyms) {
      const std::vector<std::string>& terms = map_[id].terms;
      queued_.resize(std::max(queued_.size(), terms.size()));
      for (std::size_t place = 0; place < terms.size(); ++place) {
        const token& under = input[std::min(first + place, input.size() - 1)];
        const bool spans_match = terms.size() == 1;
        const std::uint32_t end = spans_match ? input[first + match.size - 1].end : under.end;
        token& made =
            queued_[place].emplace_back(synonym_token(list_, terms[place], under.start, end));
        if (spans_match && match.found->is_kept)
          made.position_length = static_cast<std::uint16_t>(match.size);
      }
    }
  }

  void add_queued(std::uint32_t step) {
    if (queued_.empty())
      return;
    for (const token& each : queued_.front())
      out_.add(each, std::exchange(step, 0));
    queued_.pop_front();
  }

  const synonym_map& map_;
  token_list& list_;
  token_writer out_;
  /// The synonyms' terms for each of the next tokens.
  std::deque<std::vector<token>> queued_;
};

using path = std::vector<token>;

std::vector<path> paths_of(const synonym_map& map, const synonym_map::phrase& found,
                           std::span<const token> matched, token_list& list) {
  std::vector<path> paths;
  for (const synonym_map::phrase_id id : found.synonyms) {
    path& added = paths.emplace_back();
    for (const std::string& term : map[id].terms)
      added.push_back(synonym_token(list, term, matched.front().start, matched.back().end));
  }
  if (found.is_kept)
    paths.emplace_back(matched.begin(), matched.end());
  return paths;
}

/// All paths share their first and last node. The nodes between are numbered path by path.
void add_paths(const std::vector<path>& paths, std::uint32_t step, token_writer& out) {
  std::size_t last_node = 1;
  for (const path& each : paths)
    last_node += each.size() - 1;
  std::size_t node = 1;
  for (const path& each : paths) {
    out.add(each.front(), std::exchange(step, 0)).position_length =
        static_cast<std::uint16_t>(each.size() == 1 ? last_node : node);
    node += each.size() - 1;
  }
  node = 1;
  for (const path& each : paths)
    for (std::size_t place = 1; place < each.size(); ++place, ++node)
      out.add(each[place], 1).position_length =
          static_cast<std::uint16_t>(place + 1 == each.size() ? last_node - node : 1);
}

/// The `synonym_graph` filter: each synonym is a path of its own beside the match.
void add_synonym_paths(const synonym_map& map, token_list& list) {
  token_writer out{list};
  const std::vector<token>& input = out.input();
  for (std::size_t first = 0; first < input.size();) {
    const synonym_map::match match = map.longest_match(list, input, first);
    if (match.found == nullptr) {
      out.add(input[first], out.step_of(first));
      ++first;
      continue;
    }
    add_paths(paths_of(map, *match.found, {&input[first], match.size}, list),
              list.tokens.empty() ? 1 : list.tokens.back().position_length, out);
    first += match.size;
  }
  out.finish();
}

stage_traits synonym_traits(const stage_definition& definition) {
  return {.growth = unbounded,
          .weight = 2,
          .is_search_only = definition.options.boolean("updateable", false),
          .in_synonym_rules = rule_role::skipped};
}

}  // namespace

token_filter make_synonym_filter(const stage_definition& definition) {
  return {synonym_traits(definition), [map = synonym_map::read(definition)](token_list& list) {
            synonym_stacker{*map, list}.run();
          }};
}

token_filter make_synonym_graph_filter(const stage_definition& definition) {
  return {synonym_traits(definition), [map = synonym_map::read(definition)](token_list& list) {
            add_synonym_paths(*map, list);
          }};
}

}  // namespace troupe
