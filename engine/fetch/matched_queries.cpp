#include "engine/fetch/matched_queries.hpp"

#include <algorithm>
#include <map>

#include "engine/base/json_writer.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe {

matched_queries::matched_queries(std::span<const named_query> named, const searcher& main,
                                 bool with_scores)
    : with_scores_(with_scores) {
  std::map<std::string_view, const query*> by_name;
  for (const named_query& each : named)
    by_name[each.name] = &each.wanted;
  entries_.reserve(by_name.size());
  for (const auto& [name, wanted] : by_name)
    entries_.push_back({name, main.related(*wanted)});
}

matched_queries::outcome matched_queries::run_on(std::span<const doc_id> docs) const {
  outcome found;
  found.reserve(entries_.size());
  for (const entry& each : entries_)
    found.push_back(each.wanted.scores_of(docs));
  return found;
}

void matched_queries::write(json_writer& out, const outcome& found, std::size_t place) const {
  if (std::ranges::none_of(found,
                           [place](const auto& scores) { return scores[place].has_value(); }))
    return;
  out.key("matched_queries");
  with_scores_ ? out.begin_object() : out.begin_array();
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const std::string_view name = entries_[index].name;
    if (const std::optional<float> score = found[index][place])
      with_scores_ ? out.key(name).real(*score) : out.string(name);
  }
  with_scores_ ? out.end_object() : out.end_array();
}

}  // namespace troupe
