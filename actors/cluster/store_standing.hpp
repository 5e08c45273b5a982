#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "actors/cluster/metadata_keys.hpp"

namespace troupe {

/// How the store stands to a node's own copy of the metadata.
enum class store_standing : std::uint8_t {
  /// It has not been heard from yet.
  unknown,
  /// It cannot be reached.
  away,
  /// It holds no cluster.
  empty,
  /// It holds another cluster.
  foreign,
  /// It lacks something that the copy has seen.
  older,
  /// The node is taking what it holds.
  catching_up,
  following,
};

struct store_verdict {
  store_standing standing;
  /// What is wrong and what to do about it. Empty if the node follows.
  std::string advice;
};

/// Says whether a node whose copy is `own` may follow a store that holds `offered`.
[[nodiscard]] store_verdict judge_store(const store_contents& own, const store_contents& offered,
                                        std::string_view cluster_name);

/// What `state_origin::revision` is for these contents, which must hold a cluster.
[[nodiscard]] std::uint64_t revision_of(const store_contents& contents);

}  // namespace troupe
