#pragma once

#include <absl/container/inlined_vector.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/protocol/reader.hpp"
#include "actors/protocol/search_options.hpp"
#include "actors/protocol/view_pin.hpp"
#include "engine/phases/search_result.hpp"

// The actors that are spawned for one search. They share a node; only readers may be elsewhere.
namespace troupe {

/// The shards that a search covers, and where to find them.
struct search_scope {
  struct node {
    std::string id;
    reader_actor reader;
    bool is_local = false;
  };

  struct index {
    std::string name;
    std::string uuid;
    /// A query as JSON, or empty.
    std::string alias_filter{};
  };

  struct shard {
    /// A place in `indices`.
    std::uint32_t index;
    std::uint32_t number;
    /// The places in `nodes` of those that hold a copy, in the order in which to try them. At
    /// least one.
    absl::InlinedVector<std::uint32_t, 4> copies;
  };

  std::vector<node> nodes;
  std::vector<index> indices;
  /// A shard's place here is its slot. Between hits that sort alike, the lower slot wins.
  std::vector<shard> shards;
};

struct collapsed_group {
  /// Which of the request's `inner_hits` to find.
  std::uint32_t definition;
  /// Nothing for the group of documents without a value.
  std::optional<std::string> value;
};

struct search_plan {
  parsed_search search;
  std::shared_ptr<const search_scope> scope;
  search_options options{};
  /// When shards are to answer with what they have.
  std::optional<std::chrono::steady_clock::time_point> deadline{};
  /// Set if the search is for the inner hits of a group.
  std::optional<collapsed_group> group{};
  /// The global statistics, once they are known.
  std::optional<wire<schema::Statistics>> statistics{};
  /// Whether other searches are waiting for this one's thread.
  bool in_batch = false;
};

struct cancel_search {};

/// Works for a search that its client may give up.
using cancellable_actor = caf::typed_actor<
    // Fails the request in hand, cancels what it had started and quits.
    caf::reacts_to<cancel_search>>;

/// Leads one search through its phases, answers and quits.
using coordinator_actor = caf::typed_actor<
    // Skips shards that cannot match, pools statistics, queries the shards and merges their hits,
    // has the winners fetched, and expands collapsed groups.
    caf::replies_to<search_plan>::with<search_outcome>>::extend_with<pacing_actor,
                                                                     cancellable_actor>;

struct fetch_order {
  std::vector<hit_address> winners;
  /// By slot. The collector takes them over.
  std::vector<view_pin> pins;
};

struct fetch_report {
  struct failure {
    std::uint32_t slot;
    error cause;
  };

  /// For each winner, unless its shard failed.
  std::vector<std::optional<fetched_hit>> hits;
  std::vector<failure> failures;
};

/// Gathers the winners of one search, answers and quits.
using fetch_collector_actor = caf::typed_actor<
    // Fetches from the shards that hold winners and releases the others. Answers once every shard
    // is fetched, failed or not needed.
    caf::replies_to<fetch_order>::with<fetch_report>>::extend_with<cancellable_actor>;

struct search_batch {
  std::size_t count;
  std::size_t max_concurrent;
  /// Called as each search is about to begin. What it throws is that search's outcome.
  std::function<search_plan(std::size_t)> plan_of;
};

struct batch_report {
  std::vector<search_outcome> outcomes;
};

/// Runs the searches of an `_msearch` or of an expansion, answers and quits.
using batch_actor = caf::typed_actor<
    // Spawns a coordinator for each search, a bounded number at a time.
    caf::replies_to<search_batch>::with<batch_report>>::extend_with<cancellable_actor>;

/// How long a search waits for a reader's answer before it takes the copy to have failed.
inline constexpr std::chrono::minutes reader_patience{5};

}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::search_plan)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::search_outcome)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::cancel_search)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::fetch_order)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::fetch_report)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::search_batch)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::batch_report)
