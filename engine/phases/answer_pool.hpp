#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "engine/base/message.hpp"
#include "engine/phases/hit_merger.hpp"
#include "schema/search.capnp.h"

namespace troupe {

class suggestion_merger;
struct search_request;
struct search_result;

/// All that the shards of one search have answered before the fetch, merged as it arrives.
class answer_pool {
public:
  /// `wanted` is the request's hits, or the inner hits of a group. Borrows both.
  answer_pool(const search_request& request, const hits_request& wanted, std::size_t batch_size);
  ~answer_pool();

  void add(schema::GroupsResult::Reader answer);
  void add(std::uint32_t slot, schema::QueryResult::Reader answer);

  [[nodiscard]] std::optional<sort_cell> promise_of(schema::CanMatchResult::Reader shard) const {
    return hits_.promise_of(shard);
  }
  /// Whether a shard that promised this can still change the answer.
  [[nodiscard]] bool needs(const std::optional<sort_cell>& promise) const noexcept;
  /// Tells the next shard what the others' answers mean for it.
  void advise(schema::QueryRequest::Builder out);

  /// Fills in all of `result` that needs no fetch, and returns the page to be fetched.
  [[nodiscard]] merged_hits finish(search_result& result);

private:
  struct surveyed_groups;

  const search_request& request_;
  /// False for inner hits.
  bool is_whole_search_;
  hit_merger hits_;
  /// Each is null unless the search needs it.
  std::unique_ptr<suggestion_merger> suggestions_;
  std::unique_ptr<surveyed_groups> groups_;
  bool terminated_early_ = false;
};

}  // namespace troupe
