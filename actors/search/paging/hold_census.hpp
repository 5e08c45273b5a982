#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "actors/runtime/outcome.hpp"
#include "schema/search.capnp.h"

namespace troupe {

class scope_finder;

/// Something to be done with scrolls or points in time, on every node that has a part of them.
struct hold_order {
  schema::HoldKind kind;
  schema::HoldsRequest::Action action;
  /// None means all of this cluster.
  std::vector<std::string> ids{};
};

struct hold_report {
  /// The keep-alive of each hold that was found, by its id, if it has been labelled.
  std::map<std::string, std::chrono::milliseconds> found;
  /// How many views those that were found have.
  std::uint64_t shard_count = 0;
  /// The ids for which some node did not answer. An empty one stands for all.
  std::set<std::string> unanswered;
};

/// Throws a 400, and does nothing, if an id is malformed.
void carry_out(const hold_order& order, const scope_finder& finder, callback<hold_report> next);

}  // namespace troupe
