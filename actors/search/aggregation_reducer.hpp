#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "actors/search/shard_asker.hpp"
#include "engine/aggregate/aggregate.hpp"

namespace troupe {

/// Merges the aggregations of one attempt at a search. Small answers are merged on the
/// coordinator's loop, and large ones by one job at a time while further shards answer.
class aggregation_reducer {
public:
  /// What follows from the answers so far: more questions, or else the reply's `aggregations`.
  struct progress {
    std::vector<aggregate::shard_refinement> questions{};
    std::string json{};
  };

  /// A failure to merge is thrown inside `step`. Borrows `node`.
  aggregation_reducer(coordinator_actor::pointer self, const node_context& node,
                      const search_plan& plan, shard_asker::stepper step);

  /// Takes a shard's answer to its query, or to its question of this round.
  void add(std::uint32_t slot, message<schema::Aggregations> answer);
  /// Ends a round. Calls `next` at once, or else in a later step.
  void settle(std::function<void(progress)> next);

  /// Gives back the memory, and ignores what a job may still make.
  void abandon() noexcept;

  /// One, and one more for each time that `batched_reduce_size` answers were waiting.
  [[nodiscard]] std::uint32_t reduce_phases() const noexcept { return reduce_phases_; }

private:
  struct merging;
  struct waiting_answer {
    std::uint32_t slot;
    message<schema::Aggregations> answer;
  };

  /// Merges the answers that wait, and ends the round if `settle` has been called.
  void reduce();
  void after_reduce(bool has_settled, progress made);

  coordinator_actor::pointer self_;
  const node_context& node_;
  shard_asker::stepper step_;
  std::size_t batch_size_;
  /// A job keeps it alive if the search ends first.
  std::shared_ptr<merging> merging_;
  std::vector<waiting_answer> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::size_t total_bytes_ = 0;
  std::uint32_t reduce_phases_ = 1;
  bool is_in_job_ = false;
  std::function<void(progress)> on_settled_;
};

}  // namespace troupe
