#include "engine/phases/shard_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "engine/aggregate/aggregate.hpp"
#include "engine/phases/aggregation_memory.hpp"
#include "engine/phases/collapse.hpp"
#include "engine/phases/group_survey.hpp"
#include "engine/phases/hit_selection.hpp"
#include "engine/phases/index_queries.hpp"
#include "engine/phases/page_writer.hpp"
#include "engine/phases/request_checks.hpp"
#include "engine/phases/scroll_cursor.hpp"
#include "engine/phases/search_request.hpp"
#include "engine/phases/shard_query.hpp"
#include "engine/phases/shard_statistics.hpp"
#include "engine/phases/untrusted.hpp"
#include "engine/query/description.hpp"
#include "engine/search/explanation.hpp"
#include "engine/search/rescore.hpp"
#include "engine/suggest/suggest.hpp"

namespace troupe {
namespace {

using std::chrono::microseconds;

const hits_request& hits_wanted(const search_request& request, schema::Target::Reader target) {
  if (target.hasGroup())
    return request.inner_hits.at(target.getGroup().getDefinition()).hits;
  return request.hits;
}

std::size_t message_bytes(const written_page& page) noexcept {
  return 64 + page.json.size() + page.ends.size() * sizeof(std::uint32_t);
}

void write_page(schema::FetchResult::Builder out, const written_page& page) {
  out.setJson(as_data(page.json));
  out.setEnds(kj::arrayPtr(page.ends.data(), page.ends.size()));
}

}  // namespace

/// An aggregator, with what it borrows and nothing else keeps.
struct shard_search::aggregating {
  explicit aggregating(const shard_search& owner)
      : everything(whole_scope(owner.search_.request(), *owner.queries_, *owner.target_)),
        pages(pages_of(owner)),
        aggregator(*owner.search_.request().aggregations,
                   {.fields = *owner.queries_->fields,
                    .documents = *owner.shard_.documents,
                    .context = owner.queries_->context,
                    .matches = owner.searcher_,
                    .everything = everything,
                    .pages = pages,
                    .memory = aggregation_memory(),
                    .shard_count = owner.target_->getShardCount(),
                    .max_buckets = owner.search_.source()->getMaxBuckets(),
                    .is_limited = owner.search_.request().min_score ||
                                  owner.search_.request().terminate_after > 0}) {}

  /// `top_hits` gets a rescorer of its own, since one remembers which hits it has rescored.
  [[nodiscard]] page_source pages_of(const shard_search& owner) {
    page_source source = owner.source_of_pages();
    if (!owner.rescorer_)
      return source;
    const auto& stages = owner.search_.request().rescore;
    second.emplace(*owner.shard_.documents, stages, owner.queries_->rescore);
    if (owner.rescoring_statistics_)
      second->use_statistics(*owner.rescoring_statistics_);
    source.rescore_window = widest_window(stages);
    source.rescore = [this](ranked_hits& ranked, const std::function<bool()>& should_stop) {
      second->apply(ranked, should_stop);
    };
    source.explain_rescoring = [this](doc_id doc, explanation first) {
      return second->explain(doc, std::move(first));
    };
    return source;
  }

  troupe::query everything;
  std::optional<rescorer> second;
  page_source pages;
  aggregate::shard_aggregator aggregator;
};

shard_search::shard_search(parsed_search search, searchable_shard shard,
                           message<schema::Target> target)
    : search_(std::move(search)),
      shard_(std::move(shard)),
      target_(std::move(target)),
      wanted_(hits_wanted(search_.request(), *target_)),
      queries_(search_.queries_for(as_view(target_->getIndexName()), shard_.fields,
                                   as_view(target_->getAliasFilter()))),
      columns_(sort_column::for_keys(wanted_.sort,
                                     {*queries_->fields, *shard_.documents, queries_->context,
                                      target_->getContext().getSlot()})),
      order_(make_ranking()),
      searcher_(make_searcher(*shard_.documents, search_.request(), *queries_, *target_)) {
  const search_request& request = search_.request();
  check_index_limits(request, wanted_, shard_.fields->index_settings());
  check_page(wanted_, &queries_->extras, *queries_->fields, queries_->context);
  if (request.mode.is_scroll)
    scroll_ = std::make_unique<scroll_cursor>(order_);
  if (request.rescore.empty() || target_->hasGroup())
    return;
  rescorer_ = std::make_unique<rescorer>(*shard_.documents, request.rescore, queries_->rescore);
  if (order_.size > 0)
    order_.size = std::min(std::max(order_.size, widest_window(request.rescore)),
                           shard_.documents->doc_count());
}

shard_search::~shard_search() = default;

ranking shard_search::make_ranking() const {
  ranking order;
  order.size = std::min(wanted_.window(), shard_.documents->doc_count());
  order.track_scores = wanted_.track_scores;
  for (const sort_column& column : columns_)
    order.sort.push_back(column.key());
  if (wanted_.search_after != nullptr)
    order.after = sort_column::read_after(columns_, *wanted_.search_after);
  if (!wanted_.collapse_field.empty())
    order.collapse = &collapse_field(*queries_->fields, wanted_.collapse_field);
  return order;
}

message<schema::CanMatchResult> shard_search::can_match() const {
  message_builder<schema::CanMatchResult> result{128};
  result->setCanMatch(searcher_.can_match());
  if (result->getCanMatch() && !columns_.empty() && order_.sort[0].by == sort_key::source::field)
    if (const auto best = best_possible(*shard_.documents, order_.sort[0]))
      columns_[0].write(result->initBest(), {.values = {&*best, 1}, .first = 0, .stride = 1});
  return std::move(result).finish();
}

microseconds shard_search::statistics_cost() const {
  return microseconds{searcher_.preparation_cost() +
                      (rescorer_ ? rescorer_->preparation_cost() : 0)};
}

message<schema::Statistics> shard_search::local_statistics() const {
  statistics found = searcher_.local_statistics();
  return to_message(rescorer_ ? rescorer_->local_statistics(std::move(found)) : found);
}

void shard_search::use_statistics(schema::Statistics::Reader global) {
  if (std::exchange(has_global_statistics_, true))
    return;
  check_statistics(global);
  statistics pooled;
  add_statistics(pooled, global);
  if (rescorer_) {
    rescorer_->use_statistics(pooled);
    rescoring_statistics_ = std::make_unique<statistics>(pooled);
  }
  searcher_.use_statistics(std::move(pooled));
}

microseconds shard_search::plan_survey(schema::GroupsRequest::Reader request) {
  expect_sound(order_.collapse != nullptr, "request for groups");
  if (request.hasStatistics())
    use_statistics(request.getStatistics());
  ranking everything = order_;
  everything.size = shard_.documents->doc_count();
  return microseconds{searcher_.estimated_cost(everything)};
}

message<schema::GroupsResult> shard_search::survey_groups(stop_signal should_stop) const {
  message_builder<schema::GroupsResult> result;
  if (search_.request().counts_groups)
    survey_all_groups(searcher_, *shard_.documents, *order_.collapse, target_->getShardCount() == 1,
                      should_stop, *result);
  if (order_.pages_through_groups())
    survey_passed_groups(searcher_, order_, should_stop, result->initPassed());
  return std::move(result).finish();
}

microseconds shard_search::plan_query(schema::QueryRequest::Reader request) {
  if (request.hasStatistics())
    use_statistics(request.getStatistics());
  if (std::isfinite(request.getScoreFloor()) && !rescorer_)
    order_.score_floor = request.getScoreFloor();
  order_.count_up_to = request.getCountUpTo();
  also_fetch_ = request.getAlsoFetch();
  microseconds cost = fetch_cost(also_fetch_ ? wanted_.size : 0);
  if (request.hasPassedGroups() && order_.pages_through_groups()) {
    passed_groups_ = std::make_unique<group_set>();
    passed_groups_->add(request.getPassedGroups());
    cost += microseconds{passed_groups_->size()};
  }
  if (const ranking* order = scroll_ ? scroll_->pending() : &order_)
    cost += microseconds{searcher_.estimated_cost(*order)};
  if (rescorer_)
    cost += microseconds{rescorer_->estimated_cost()};
  if (suggests())
    cost += suggest_cost(*search_.request().suggest,
                         {*queries_->fields, *shard_.documents, queries_->context});
  if (aggregates()) {
    aggregation_cost_ = microseconds{
        aggregate::estimated_cost(*search_.request().aggregations, searcher_, *shard_.documents)};
    cost += aggregation_cost_;
  }
  return cost;
}

bool shard_search::is_first_page() const noexcept {
  return !target_->hasGroup() && (!scroll_ || scroll_->is_at_start());
}

bool shard_search::aggregates() const noexcept {
  return search_.request().aggregations && is_first_page();
}

bool shard_search::suggests() const noexcept {
  return search_.request().suggest && is_first_page();
}

message<schema::QueryResult> shard_search::query(stop_signal should_stop,
                                                 stop_signal is_cancelled) {
  const bool has_suggestions = suggests();
  const bool has_aggregations = aggregates();
  aggregating_.reset();
  ranked_ = rank(should_stop);
  written_page page;
  if (also_fetch_ && ranked_.hits.size() > wanted_.from) {
    std::vector<std::uint32_t> ranks;
    for (std::uint32_t rank = wanted_.from; rank < ranked_.hits.size(); ++rank)
      ranks.push_back(rank);
    page = load(ranks, is_cancelled);
  }
  const std::size_t ranked_bytes = ranked_.hits.size() * (columns_.size() + 1) * sizeof(double);
  message_builder<schema::QueryResult> result{256 + ranked_bytes + message_bytes(page)};
  write_ranked(*result);
  if (also_fetch_)
    write_page(result->initFetched(), page);
  if (has_aggregations)
    write_aggregations(*result, should_stop);
  if (has_suggestions)
    write_suggestions(*result, should_stop);
  if (target_->getIsProfiled()) {
    result->initProfile().setDocumentsExamined(searcher_.documents_examined());
    result->getProfile().setQuery(as_data(describe(searcher_.expanded())));
  }
  return std::move(result).finish();
}

ranked_hits shard_search::rank(stop_signal should_stop) {
  if (scroll_)
    return scroll_->next_page(searcher_, should_stop);
  if (passed_groups_)
    return rank_further_groups(searcher_, order_, *passed_groups_, should_stop);
  if (search_.source()->hasExplainedId())
    return find_explained();
  ranked_hits ranked = searcher_.rank(order_, should_stop);
  if (rescorer_) {
    rescorer_->apply(ranked, should_stop);
    keep_first_hits(ranked, wanted_.window());
  }
  return ranked;
}

ranked_hits shard_search::find_explained() const {
  expect_sound(columns_.empty() && order_.collapse == nullptr, "request to explain");
  const hashed_id id{as_view(search_.source()->getExplainedId())};
  const auto segments = shard_.documents->segments();
  ranked_hits found;
  for (std::size_t place = 0; place < segments.size() && found.hits.empty(); ++place) {
    const auto root = segments[place].data().find(id);
    if (!root || segments[place].is_deleted(*root))
      continue;
    const doc_id doc = shard_.documents->base(place) + *root;
    found.hits.push_back(
        {doc, searcher_.score_of(doc).value_or(std::numeric_limits<float>::quiet_NaN())});
  }
  return found;
}

void shard_search::write_ranked(schema::QueryResult::Builder out) const {
  out.setHitCount(static_cast<unsigned>(ranked_.hits.size()));
  out.setTotal(ranked_.total);
  out.setMaxScore(ranked_.max_score);
  out.setTimedOut(ranked_.stopped);
  out.setTerminatedEarly(searcher_.terminated_early());
  if (order_.collapse != nullptr)
    write_groups(out.initGroups(), *order_.collapse, ranked_.groups);
  write_sort_values(out, columns_, ranked_);
}

void shard_search::write_suggestions(schema::QueryResult::Builder out,
                                     stop_signal should_stop) const {
  hits_request shown{.fetch = wanted_.fetch};
  shown.fetch.explain = false;
  shown.fetch.highlight = nullptr;
  page_source source = source_of_pages();
  source.extras = nullptr;
  const auto write_hit = [&](doc_id doc, float score, std::string_view nested_path) {
    source.nested_path = nested_path;
    ranked_hits one;
    one.hits.push_back({doc, score});
    return page_writer{shown, {}, source}.write(one, std::array{0U}).json;
  };
  if (!suggest(*search_.request().suggest,
               {*queries_->fields, *shard_.documents, queries_->context}, write_hit, should_stop,
               out.initSuggestions()))
    out.setTimedOut(true);
}

void shard_search::write_aggregations(schema::QueryResult::Builder out, stop_signal should_stop) {
  auto running = std::make_unique<aggregating>(*this);
  if (!running->aggregator.collect(should_stop, out.initAggregations()))
    out.setTimedOut(true);
  if (!out.getAggregations().getIsComplete())
    aggregating_ = std::move(running);
}

message<schema::RefineResult> shard_search::refine(schema::Refinement::Reader wanted,
                                                   stop_signal should_stop) {
  auto running = std::move(aggregating_);  // One that throws is of no more use.
  expect_sound(running != nullptr, "request to refine");
  message_builder<schema::RefineResult> result;
  result->setTimedOut(!running->aggregator.refine(wanted, should_stop, result->initAggregations()));
  aggregating_ = std::move(running);
  return std::move(result).finish();
}

microseconds shard_search::fetch_cost(std::size_t hit_count) const noexcept {
  return hit_cost(wanted_, &queries_->extras) * hit_count;
}

message<schema::FetchResult> shard_search::fetch(schema::FetchRequest::Reader request,
                                                 stop_signal is_cancelled) {
  aggregating_.reset();
  if (request.getRanks().size() > ranked_.hits.size())
    throw error{errors::internal, "a fetch asks for more hits than the shard has ranked"};
  std::vector<std::uint32_t> ranks;
  ranks.reserve(request.getRanks().size());
  for (const std::uint32_t rank : request.getRanks()) {
    expect_sound(rank < ranked_.hits.size(), "rank");
    ranks.push_back(rank);
  }
  const written_page page = load(ranks, is_cancelled);
  message_builder<schema::FetchResult> result{message_bytes(page)};
  write_page(*result, page);
  return std::move(result).finish();
}

page_source shard_search::source_of_pages() const {
  return {.fields = *queries_->fields,
          .documents = *shard_.documents,
          .context = queries_->context,
          .wanted = &queries_->wanted,
          .extras = &queries_->extras,
          .ranked_by = searcher_,
          .shard_number = target_->getShard().getNumber(),
          .node_id = as_view(target_->getNodeId()),
          .total_as_integer = search_.request().mode.total_as_integer};
}

written_page shard_search::load(std::span<const std::uint32_t> ranks, stop_signal is_cancelled) {
  page_source source = source_of_pages();
  source.should_stop = is_cancelled;
  if (rescorer_)
    source.explain_rescoring = [this](doc_id doc, explanation first) {
      return rescorer_->explain(doc, std::move(first));
    };
  written_page page = page_writer{wanted_, columns_, source}.write(ranked_, ranks);
  if (scroll_)
    scroll_->consume(ranks.size());
  return page;
}

}  // namespace troupe
