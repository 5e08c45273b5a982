#pragma once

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
#include "actors/protocol/search_scope.hpp"
#include "actors/protocol/view_hold.hpp"
#include "actors/protocol/view_pin.hpp"
#include "engine/phases/search_result.hpp"

// The actors that are spawned for one search. They share a node; only readers may be elsewhere.
namespace troupe {

struct collapsed_group {
  /// Which of the request's `inner_hits` to find.
  std::uint32_t definition;
  /// Nothing for the group of documents without a value.
  std::optional<std::string> value;
};

using scope_ptr = std::shared_ptr<const search_scope>;

struct search_plan {
  parsed_search search;
  /// Null while other clusters have yet to be asked for their shards.
  scope_ptr scope;
  search_options options{};
  /// When shards are to answer with what they have.
  std::optional<std::chrono::steady_clock::time_point> deadline{};
  /// Set if the search is for the inner hits of a group.
  std::optional<collapsed_group> group{};
  /// The global statistics, once they are known.
  std::optional<wire<schema::Statistics>> statistics{};
  /// Whether other searches are waiting for this one's thread.
  bool in_batch = false;
  /// Finds the shards by the newest metadata. Empty if `scope` is all there is to know.
  std::function<void(callback<scope_ptr>)> find_scope{};
  /// Gives the search the documents that it refers to. Empty once it has them, or if it needs none.
  std::function<void(const search_plan&, callback<parsed_search>)> look_up{};
  std::optional<view_hold> hold{};
  /// When the first attempt began.
  std::optional<std::chrono::steady_clock::time_point> began{};
  /// How many attempts came before, and the copies that failed them.
  std::uint32_t retries = 0;
  std::vector<shard_failure> earlier_failures{};
};

struct cancel_search {};

/// Works for a search that its client may give up.
using cancellable_actor = caf::typed_actor<
    // Fails the request in hand, cancels what it had started and quits.
    caf::reacts_to<cancel_search>>;

/// Answers one search and quits. It is a coordinator, or else a planner, which waits out the pause
/// before a retry, finds the shards, looks up the documents that queries refer to and then leaves
/// the search to a coordinator.
using search_actor = caf::typed_actor<
    // Skips shards that cannot match, pools statistics and groups, queries the shards and merges
    // their hits, has the winners fetched, and expands collapsed groups. If shards fail in a way
    // that another copy or a moment may cure, it has a planner begin again.
    caf::replies_to<search_plan>::with<search_outcome>>::extend_with<cancellable_actor>;

/// Leads one attempt at a search through its phases.
using coordinator_actor = search_actor::extend_with<pacing_actor>;

struct fetch_order {
  std::vector<hit_address> winners;
  /// By slot. The collector takes them over.
  std::vector<view_pin> pins;
  /// Says which slots are another cluster's.
  scope_ptr scope;
  bool is_profiled = false;
};

/// When a shard answered, and for how long it had worked.
struct shard_timing {
  std::uint32_t slot;
  std::chrono::steady_clock::time_point answered;
  std::chrono::nanoseconds run;
};

struct fetch_report {
  struct failure {
    std::uint32_t slot;
    error cause;
  };

  /// For each winner, unless its shard failed.
  std::vector<std::optional<fetched_hit>> hits;
  std::vector<failure> failures;
  /// Empty unless the search is profiled.
  std::vector<shard_timing> timings;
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
/// How long past its deadline a search waits for shards to send what they have.
inline constexpr std::chrono::seconds deadline_grace{1};

}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::search_plan)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::search_outcome)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::cancel_search)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::fetch_order)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::fetch_report)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::search_batch)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::batch_report)
