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

void matched_queries::prepare(std::span<const doc_id> docs) {
  for (entry& each : entries_)
    each.scores = each.wanted.scores_of(docs);
}

void matched_queries::write(json_writer& out, std::size_t place) const {
  const auto matches = [place](const entry& each) { return each.scores[place].has_value(); };
  if (std::ranges::none_of(entries_, matches))
    return;
  out.key("matched_queries");
  with_scores_ ? out.begin_object() : out.begin_array();
  for (const entry& each : entries_)
    if (matches(each))
      with_scores_ ? out.key(each.name).real(*each.scores[place]) : out.string(each.name);
  with_scores_ ? out.end_object() : out.end_array();
}

}  // namespace troupe
