#include "engine/phases/inner_ranker.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/phases/page_writer.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/nested_matcher.hpp"
#include "engine/search/sort_reader.hpp"

namespace troupe {
namespace {

std::vector<sort_rank> ranks_of(std::span<const ranked_hit> hits, const sort_reader& key) {
  std::vector<sort_rank> ranks(hits.size());
  block_array<doc_id> docs;
  block_array<float> scores;
  for (std::size_t first = 0; first < hits.size(); first += block_size) {
    const std::size_t count = std::min(block_size, hits.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      docs[i] = hits[first + i].doc;
      scores[i] = hits[first + i].score;
    }
    key.read({docs.data(), count}, scores.data(), ranks.data() + first);
  }
  return ranks;
}

void sort_by_score(std::vector<ranked_hit>& hits, std::size_t kept) {
  std::ranges::partial_sort(hits, hits.begin() + static_cast<std::ptrdiff_t>(kept),
                            [](const ranked_hit& left, const ranked_hit& right) {
                              return left.score != right.score ? left.score > right.score
                                                               : left.doc < right.doc;
                            });
  hits.resize(kept);
}

}  // namespace

inner_hits_request parse_nested_hits(const nested_inner_hits& asked, const mapping& fields) {
  inner_hits_request request = parse_inner_hits(*asked.definition);
  if (!request.hits.collapse_field.empty())
    throw error{errors::illegal_argument,
                "the [inner_hits] of a [nested] query cannot use [collapse]"};
  const std::int64_t limit = fields.index_settings().integer("index.max_inner_result_window", 100);
  if (const std::int64_t window = request.hits.from + request.hits.size; window > limit)
    throw error{errors::illegal_argument,
                "Inner result window is too large, the inner hit definition's [{}]'s from + size "
                "must be less than or equal to: [{}] but was [{}]. This limit can be set by "
                "changing the [index.max_inner_result_window] index level setting.",
                request.name.empty() ? "null" : request.name, limit, window};
  return request;
}

inner_ranker::inner_ranker(const nested_inner_hits& asked, std::string_view parent_path,
                           const page_source& source)
    : documents_(source.documents),
      parent_path_(parent_path),
      path_(asked.path),
      request_(parse_nested_hits(asked, source.fields)),
      columns_(sort_column::for_keys(request_.hits.sort, {.fields = source.fields,
                                                          .documents = source.documents,
                                                          .queries = source.context,
                                                          .nested_path = asked.path})),
      searcher_(source.ranked_by.related(asked.wanted)) {}

ranked_hits inner_ranker::rank(doc_id parent) const {
  const view::location where = documents_.locate(parent);
  const auto segment = static_cast<std::size_t>(&where.in - documents_.segments().data());
  const auto join = nested_join::between(where.in.data(), parent_path_, path_);
  matcher* source = join ? searcher_.matcher_for(segment) : nullptr;
  ranked_hits ranked;
  if (source == nullptr)
    return ranked;
  ranked.hits = join->matches_in(where.doc, *source);
  ranked.total = ranked.hits.size();

  const std::size_t kept = std::min<std::size_t>(wanted().window(), ranked.hits.size());
  if ((columns_.empty() || wanted().track_scores) && kept > 0)
    ranked.max_score = std::ranges::max_element(ranked.hits, {}, &ranked_hit::score)->score;
  if (columns_.empty())
    sort_by_score(ranked.hits, kept);
  else
    sort_by_keys(ranked, segment, kept);
  for (ranked_hit& hit : ranked.hits) {
    hit.doc += documents_.base(segment);
    if (!columns_.empty())
      hit.score = std::numeric_limits<float>::quiet_NaN();
  }
  return ranked;
}

void inner_ranker::sort_by_keys(ranked_hits& ranked, std::size_t segment, std::size_t kept) const {
  const std::vector<ranked_hit> all = std::exchange(ranked.hits, {});
  std::vector<sort_reader> keys;
  std::vector<std::vector<sort_rank>> ranks;
  keys.reserve(columns_.size());
  ranks.reserve(columns_.size());
  for (const sort_column& column : columns_) {
    keys.emplace_back(column.key(), documents_.segments()[segment].data(),
                      documents_.base(segment));
    ranks.push_back(ranks_of(all, keys.back()));
  }
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(kept),
                            [&ranks](std::size_t left, std::size_t right) {
                              for (const std::vector<sort_rank>& by_key : ranks)
                                if (by_key[left] != by_key[right])
                                  return by_key[left] < by_key[right];
                              return left < right;
                            });
  for (const std::size_t place : std::span{order}.first(kept)) {
    ranked.hits.push_back(all[place]);
    for (std::size_t key = 0; key < keys.size(); ++key)
      ranked.sort_values.push_back(keys[key].value_of(ranks[key][place]));
  }
}

}  // namespace troupe
