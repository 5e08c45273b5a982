#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "actors/protocol/reader.hpp"
#include "engine/phases/search_result.hpp"

namespace troupe {

class node_pace;

/// The shards that a read covers, of any number of clusters, and where to find them.
struct search_scope {
  struct node {
    std::string id;
    reader_actor reader{};
    bool is_local = false;
    bool is_linked = true;
    /// Null if no shard offers a choice of copies.
    std::shared_ptr<node_pace> pace{};
  };

  struct index {
    /// As hits show it, so after `cluster:` if it is another cluster's.
    std::string name;
    std::string uuid;
    /// A query as JSON, or empty.
    std::string alias_filter{};
    /// A place in `clusters`, if there are any.
    std::uint32_t cluster = 0;
    /// From `indices_boost`.
    float boost = 1;
  };

  struct no_copy {
    error cause;
    /// Whether there should be one in a moment.
    bool is_opening = false;
  };

  struct shard {
    /// A place in `indices`.
    std::uint32_t index;
    std::uint32_t number;
    /// The places in `nodes` of those that hold a copy, in the order in which to try them.
    absl::InlinedVector<std::uint32_t, 4> copies{};
    /// Until the copies have been put in order: how many of the first the preference favours.
    std::uint32_t preferred = 0;
    /// Set if, and only if, there are no copies.
    std::shared_ptr<const no_copy> absence{};
  };

  [[nodiscard]] const index& index_of(std::uint32_t slot) const {
    return indices[shards[slot].index];
  }
  /// Whether the shard is another cluster's, whose answers are not to be trusted.
  [[nodiscard]] bool is_foreign(std::uint32_t slot) const {
    return !clusters.empty() && !clusters[index_of(slot).cluster].name.empty();
  }

  std::vector<node> nodes;
  std::vector<index> indices;
  /// A shard's place here is its slot. Between hits that sort alike, the lower slot wins.
  std::vector<shard> shards;
  /// Empty unless the search names other clusters. Nothing has been counted in them yet.
  std::vector<cluster_tally> clusters{};
  /// Whether an index has `dfs_query_then_fetch` as its default.
  bool wants_global_statistics = false;
  bool has_blocked_index = false;
};

}  // namespace troupe
