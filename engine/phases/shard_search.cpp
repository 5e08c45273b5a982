#include "engine/phases/shard_search.hpp"

#include <cmath>

#include "engine/fetch/hit_writer.hpp"
#include "engine/phases/collapse.hpp"
#include "engine/phases/search_request.hpp"
#include "engine/phases/shard_statistics.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_fetched_bytes = std::size_t{400} << 20;
constexpr std::size_t typical_hit_bytes = 1024;
constexpr std::chrono::microseconds typical_hit_cost{4};

const hits_request& hits_wanted(const search_request& request, schema::Target::Reader target) {
  if (target.hasGroup())
    return request.inner_hits.at(target.getGroup().getDefinition()).hits;
  return request.hits;
}

}  // namespace

struct shard_search::fetched_hits {
  [[nodiscard]] std::size_t message_bytes() const noexcept {
    return 64 + json.size() + ends.size() * sizeof(std::uint32_t);
  }

  void write(schema::FetchResult::Builder out) const {
    out.setJson(as_data(json));
    out.setEnds(kj::arrayPtr(ends.data(), ends.size()));
  }

  std::string json;
  std::vector<std::uint32_t> ends;
};

shard_search::shard_search(parsed_search search, searchable_shard shard,
                           schema::Target::Reader target)
    : search_(std::move(search)),
      shard_(std::move(shard)),
      wanted_(hits_wanted(search_.request(), target)),
      columns_(make_columns()),
      order_(make_ranking()),
      searcher_(*shard_.documents, make_query(target)) {}

std::vector<sort_column> shard_search::make_columns() const {
  std::vector<sort_column> columns;
  columns.reserve(wanted_.sort.size());
  for (const sort_request& key : wanted_.sort)
    columns.emplace_back(key, *shard_.fields, shard_.index_name);
  return columns;
}

ranking shard_search::make_ranking() const {
  if (wanted_.from + wanted_.size > shard_.max_result_window)
    throw error{errors::illegal_argument,
                "Result window is too large, from + size must be less than or equal to: [{}] but "
                "was [{}]. See the scroll api for a more efficient way to request large data sets. "
                "This limit can be set by changing the [index.max_result_window] index level "
                "setting.",
                shard_.max_result_window, wanted_.from + wanted_.size};
  ranking order;
  order.size = std::min(wanted_.window(), shard_.documents->doc_count());
  order.track_scores = wanted_.track_scores;
  for (const sort_column& column : columns_)
    order.sort.push_back(column.key());
  if (wanted_.search_after != nullptr)
    order.after = sort_column::read_after(columns_, *wanted_.search_after);
  if (!wanted_.collapse_field.empty())
    order.collapse = &collapse_field(*shard_.fields, wanted_.collapse_field);
  return order;
}

query shard_search::make_query(schema::Target::Reader target) const {
  auto wanted =
      search_.query_for(shard_.index_name, shard_.fields, as_view(target.getAliasFilter()));
  if (!target.hasGroup())
    return wanted;
  const search_request& request = search_.request();
  if (request.query == nullptr)
    wanted.boost = 0;  // The group's filter is then the whole query, and filters do not score.
  return within_group(collapse_field(*shard_.fields, request.hits.collapse_field),
                      target.getGroup(), std::move(wanted));
}

message<schema::CanMatchResult> shard_search::can_match() const {
  message_builder<schema::CanMatchResult> result{128};
  result->setCanMatch(searcher_.can_match());
  if (result->getCanMatch() && !columns_.empty() && order_.sort[0].by == sort_key::source::field)
    if (const auto best = best_possible(*shard_.documents, order_.sort[0]))
      columns_[0].write(result->initBest(), {.values = {&*best, 1}, .first = 0, .stride = 1});
  return std::move(result).finish();
}

message<schema::Statistics> shard_search::local_statistics() const {
  return to_message(searcher_.local_statistics());
}

std::chrono::microseconds shard_search::plan_query(schema::QueryRequest::Reader request) {
  if (request.hasStatistics()) {
    statistics global;
    add_statistics(global, request.getStatistics());
    searcher_.use_statistics(global);
  }
  if (std::isfinite(request.getScoreFloor()))
    order_.score_floor = request.getScoreFloor();
  order_.count_up_to = request.getCountUpTo();
  also_fetch_ = request.getAlsoFetch();
  return std::chrono::microseconds{searcher_.estimated_cost(order_)} +
         fetch_cost(also_fetch_ ? wanted_.size : 0);
}

message<schema::QueryResult> shard_search::query(absl::FunctionRef<bool()> should_stop) {
  ranked_ = searcher_.rank(order_, should_stop);
  fetched_hits fetched;
  if (also_fetch_) {
    std::vector<std::uint32_t> page;
    for (std::uint32_t rank = wanted_.from; rank < ranked_.hits.size(); ++rank)
      page.push_back(rank);
    fetched = load(page);
  }
  const std::size_t ranked_bytes = ranked_.hits.size() * (columns_.size() + 1) * sizeof(double);
  message_builder<schema::QueryResult> result{256 + ranked_bytes + fetched.message_bytes()};
  write_ranked(*result);
  if (also_fetch_)
    fetched.write(result->initFetched());
  return std::move(result).finish();
}

void shard_search::write_ranked(schema::QueryResult::Builder out) const {
  const auto hit_count = static_cast<unsigned>(ranked_.hits.size());
  out.setHitCount(hit_count);
  out.setTotal(ranked_.total);
  out.setMaxScore(ranked_.max_score);
  out.setTimedOut(ranked_.stopped);
  if (order_.collapse != nullptr)
    write_groups(out.initGroups(), *order_.collapse, ranked_.groups);
  if (columns_.empty()) {
    auto scores = out.initSortValues(1)[0].initReals(hit_count);
    for (unsigned rank = 0; rank < hit_count; ++rank)
      scores.set(rank, ranked_.hits[rank].score);
    return;
  }
  auto keys = out.initSortValues(static_cast<unsigned>(columns_.size()));
  for (unsigned key = 0; key < keys.size(); ++key)
    columns_[key].write(keys[key],
                        {.values = ranked_.sort_values, .first = key, .stride = keys.size()});
}

std::chrono::microseconds shard_search::fetch_cost(std::size_t hit_count) noexcept {
  return typical_hit_cost * hit_count;
}

message<schema::FetchResult> shard_search::fetch(schema::FetchRequest::Reader request) const {
  std::vector<std::uint32_t> ranks;
  ranks.reserve(request.getRanks().size());
  for (const std::uint32_t rank : request.getRanks())
    ranks.push_back(rank);
  const fetched_hits fetched = load(ranks);
  message_builder<schema::FetchResult> result{fetched.message_bytes()};
  fetched.write(*result);
  return std::move(result).finish();
}

shard_search::fetched_hits shard_search::load(std::span<const std::uint32_t> ranks) const {
  hit_writer writer{wanted_.fetch, shard_.index_name, *shard_.fields, *shard_.documents};
  for (const std::uint32_t rank : ranks)
    writer.prefetch(ranked_.hits.at(rank).doc);
  fetched_hits fetched;
  fetched.json.reserve(ranks.size() * typical_hit_bytes);
  fetched.ends.reserve(ranks.size());
  for (const std::uint32_t rank : ranks) {
    const std::string group = order_.collapse != nullptr
                                  ? group_as_json(*order_.collapse, ranked_.groups[rank])
                                  : std::string{};
    json_writer out{fetched.json};
    writer.write(out.begin_object(), ranked_.hits[rank].doc, ranked_.hits[rank].score,
                 {wanted_.collapse_field, group});
    if (!columns_.empty()) {
      out.key("sort").begin_array();
      for (std::size_t key = 0; key < columns_.size(); ++key)
        columns_[key].write(out, ranked_.sort_values[rank * columns_.size() + key]);
      out.end_array();
    }
    out.end_object();
    if (fetched.json.size() > max_fetched_bytes)
      throw error{errors::circuit_breaking,
                  "the hits of one shard take more than [{}] bytes; ask for fewer",
                  max_fetched_bytes};
    fetched.ends.push_back(static_cast<std::uint32_t>(fetched.json.size()));
  }
  return fetched;
}

}  // namespace troupe
