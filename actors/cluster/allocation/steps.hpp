#pragma once

#include <chrono>

#include "actors/cluster/allocation/chart.hpp"
#include "actors/cluster/allocation/waits.hpp"

// The steps of a plan, the most urgent first. Each edits the chart.
namespace troupe::allocation {

/// Lets writes go on: promotes where a primary is gone, and evicts what cannot follow it.
void fail_over(chart& cluster, waits& timers);

/// Gives each shard the copies that it should have, where they may be.
void repair(chart& cluster, waits& timers);

/// Evens out copies, and then primaries.
void balance(chart& cluster);

/// Whether the copy has been in its state, or had its latest failure, for that long.
[[nodiscard]] bool has_waited(waits& timers, const shard_row& shard, const shard_copy& copy,
                              std::chrono::nanoseconds time);

/// Begins a term in which the copy on `node` is the primary.
void promote(chart& cluster, shard_row& shard, const node_row& node);

/// Adds a copy on `to`. The one on `from` is dropped once that is in sync.
void begin_move(chart& cluster, shard_row& shard, const node_row& from, const node_row& to);

/// The seat that passes `test` and has the least `rank`, or null.
template <class Test, class Rank>
[[nodiscard]] const seat* best_seat(const shard_row& shard, Test test, Rank rank) {
  const seat* best = nullptr;
  for (const seat& at : shard.seats) {
    if (test(at) && (best == nullptr || rank(at) < rank(*best)))
      best = &at;
  }
  return best;
}

/// The first seat that passes `test`, or null.
template <class Test>
[[nodiscard]] const seat* find_seat(const shard_row& shard, Test test) {
  return best_seat(shard, test, [](const seat& /*at*/) { return 0; });
}

}  // namespace troupe::allocation
