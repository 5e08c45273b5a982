#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/base/message.hpp"
#include "engine/index/view.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/phases/parsed_search.hpp"
#include "engine/phases/sort_column.hpp"
#include "engine/search/searcher.hpp"
#include "schema/search.capnp.h"

namespace troupe {

class group_set;
class rescorer;
class scroll_cursor;
struct hits_request;
struct page_source;
struct written_page;

/// One shard at one moment. The mapping knows every field that the view holds.
struct searchable_shard {
  std::shared_ptr<const mapping> fields;
  std::shared_ptr<const view> documents;
};

/// Says whether to stop. It is asked now and then.
using stop_signal = absl::FunctionRef<bool()>;

/// What one shard does for one search, phase by phase. All phases read the same view, and the
/// query's terms are looked up once. For a scroll, query and fetch repeat for each page. Use from
/// one thread at a time.
class shard_search {
public:
  /// Throws a 400 if the search does not fit the shard's index.
  shard_search(parsed_search search, searchable_shard shard, message<schema::Target> target);
  ~shard_search();

  [[nodiscard]] const searchable_shard& shard() const noexcept { return shard_; }

  [[nodiscard]] message<schema::CanMatchResult> can_match() const;

  // Each cost is about how long the call after it will take.

  [[nodiscard]] std::chrono::microseconds statistics_cost() const;
  [[nodiscard]] message<schema::Statistics> local_statistics() const;

  /// Takes in what the coordinator has learnt from other shards, and returns the cost.
  [[nodiscard]] std::chrono::microseconds plan_survey(schema::GroupsRequest::Reader request);
  [[nodiscard]] message<schema::GroupsResult> survey_groups(stop_signal should_stop) const;

  /// Takes in what the coordinator has learnt from other shards, and returns the cost.
  [[nodiscard]] std::chrono::microseconds plan_query(schema::QueryRequest::Reader request);
  /// Ranks and aggregates, and keeps the hits for `fetch`. `should_stop` ends the ranking, but only
  /// `is_cancelled` ends the fetch that may follow it.
  [[nodiscard]] message<schema::QueryResult> query(stop_signal should_stop,
                                                   stop_signal is_cancelled);

  [[nodiscard]] std::chrono::microseconds refine_cost() const noexcept { return aggregation_cost_; }
  /// Tells more of the aggregations that `query` left incomplete.
  [[nodiscard]] message<schema::RefineResult> refine(schema::Refinement::Reader wanted,
                                                     stop_signal should_stop);

  [[nodiscard]] std::chrono::microseconds fetch_cost(std::size_t hit_count) const noexcept;
  [[nodiscard]] message<schema::FetchResult> fetch(schema::FetchRequest::Reader request,
                                                   stop_signal is_cancelled);

private:
  struct aggregating;

  [[nodiscard]] ranking make_ranking() const;
  void use_statistics(schema::Statistics::Reader global);
  /// False for inner hits, and for the later pages of a scroll.
  [[nodiscard]] bool is_first_page() const noexcept;
  [[nodiscard]] bool suggests() const noexcept;
  [[nodiscard]] bool aggregates() const noexcept;
  [[nodiscard]] ranked_hits rank(stop_signal should_stop);
  [[nodiscard]] ranked_hits find_explained() const;
  void write_ranked(schema::QueryResult::Builder out) const;
  void write_suggestions(schema::QueryResult::Builder out, stop_signal should_stop) const;
  void write_aggregations(schema::QueryResult::Builder out, stop_signal should_stop);
  [[nodiscard]] page_source source_of_pages() const;
  [[nodiscard]] written_page load(std::span<const std::uint32_t> ranks, stop_signal is_cancelled);

  parsed_search search_;
  searchable_shard shard_;
  message<schema::Target> target_;
  const hits_request& wanted_;
  std::shared_ptr<const index_queries> queries_;
  std::vector<sort_column> columns_;
  ranking order_;
  searcher searcher_;
  bool has_global_statistics_ = false;
  // Each of these is null unless the search needs it.
  std::unique_ptr<rescorer> rescorer_;
  std::unique_ptr<statistics> rescoring_statistics_;
  std::unique_ptr<scroll_cursor> scroll_;
  std::unique_ptr<group_set> passed_groups_;
  std::unique_ptr<aggregating> aggregating_;
  std::chrono::microseconds aggregation_cost_{};
  bool also_fetch_ = false;
  ranked_hits ranked_;
};

}  // namespace troupe
