#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace troupe {

enum class search_type : std::uint8_t { query_then_fetch, dfs_query_then_fetch };

/// How to run a search, as opposed to what it asks for. The cluster's and the indices' settings
/// decide what is left unset.
struct search_options {
  std::optional<search_type> type{};
  /// If unset, a timeout gives partial results but a shard's failure does not.
  std::optional<bool> allow_partial_results{};
  /// For each node.
  std::size_t max_concurrent_shard_requests = 5;
  std::size_t batched_reduce_size = 512;
  /// A search of more shards than this first asks them whether they can match.
  std::optional<std::size_t> pre_filter_shard_size{};
};

}  // namespace troupe
