#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/cluster/allocation/listing.hpp"

namespace troupe {

/// Whether a node could take a copy.
struct node_decision {
  const member* node;
  /// `yes`, `no` or `throttled`.
  std::string_view decision;
  /// Elasticsearch's name for the rule that says no, or empty.
  std::string_view rule;
  std::string reason;
};

struct placement_explanation {
  /// For a copy that is unassigned, whether it can be placed: `yes`, `no`, `throttled`,
  /// `allocation_delayed` or `no_valid_shard_copy`. For any other, whether it may stay.
  std::string_view decision;
  std::string summary;
  /// Each member but the copy's own, the best first.
  std::vector<node_decision> nodes{};
};

/// Says in plain words why a copy is where it is, or is nowhere, by the rules that place copies.
[[nodiscard]] placement_explanation explain_placement(const cluster_state& state,
                                                      const listed_copy& copy);

}  // namespace troupe
