#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/base/message.hpp"
#include "engine/index/view.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/phases/parsed_search.hpp"
#include "engine/phases/search_request.hpp"
#include "engine/phases/sort_column.hpp"
#include "engine/search/searcher.hpp"
#include "schema/search.capnp.h"

namespace troupe {

/// One shard at one moment. The mapping knows every field that the view holds.
struct searchable_shard {
  std::string index_name;
  std::shared_ptr<const mapping> fields;
  std::shared_ptr<const view> documents;
  /// `index.max_result_window`.
  std::int64_t max_result_window = 10'000;
};

/// What one shard does for one search, phase by phase. All phases read the same view, and the
/// query's terms are looked up once. Use from one thread at a time.
class shard_search {
public:
  /// Throws a 400 if the search does not fit the shard's index.
  shard_search(parsed_search search, searchable_shard shard, schema::Target::Reader target);

  [[nodiscard]] message<schema::CanMatchResult> can_match() const;
  [[nodiscard]] message<schema::Statistics> local_statistics() const;

  /// Takes in what the coordinator has learnt from other shards. Returns about how long `query`
  /// will take.
  [[nodiscard]] std::chrono::microseconds plan_query(schema::QueryRequest::Reader request);
  /// Ranks the documents, and keeps the hits for `fetch`.
  [[nodiscard]] message<schema::QueryResult> query(absl::FunctionRef<bool()> should_stop);
  [[nodiscard]] std::size_t hit_count() const noexcept { return ranked_.hits.size(); }

  [[nodiscard]] static std::chrono::microseconds fetch_cost(std::size_t hit_count) noexcept;
  [[nodiscard]] message<schema::FetchResult> fetch(schema::FetchRequest::Reader request) const;

private:
  struct fetched_hits;

  [[nodiscard]] std::vector<sort_column> make_columns() const;
  [[nodiscard]] ranking make_ranking() const;
  [[nodiscard]] troupe::query make_query(schema::Target::Reader target) const;
  void write_ranked(schema::QueryResult::Builder out) const;
  [[nodiscard]] fetched_hits load(std::span<const std::uint32_t> ranks) const;

  parsed_search search_;
  searchable_shard shard_;
  const hits_request& wanted_;
  std::vector<sort_column> columns_;
  ranking order_;
  searcher searcher_;
  bool also_fetch_ = false;
  ranked_hits ranked_;
};

}  // namespace troupe
