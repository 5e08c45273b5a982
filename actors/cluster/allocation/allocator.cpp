#include "actors/cluster/allocation/allocator.hpp"

#include <map>

#include "actors/cluster/allocation/steps.hpp"

namespace troupe {

using namespace allocation;

struct allocator::memory {
  /// How long a node gets no copy that another can take, after one has kept failing on it.
  static constexpr std::chrono::minutes shunning{5};

  void place_copies(chart& cluster) {
    fail_over(cluster, copy_timers);
    // Writes are waiting for these. Their commit brings the next plan.
    if (cluster.has_edits())
      return;
    const time_point now = copy_timers.now();
    std::erase_if(shunned_until, [now](const auto& entry) { return entry.second <= now; });
    for (node_row& node : cluster.nodes())
      node.is_shunned = shunned_until.contains(node.who->id);
    repair(cluster, copy_timers);
    balance(cluster);
    for (const node_row& node : cluster.nodes()) {
      if (node.is_shunned)
        copy_timers.review_at(shunned_until.emplace(node.who->id, now + shunning).first->second);
    }
    copy_timers.end_round();
  }

  waits node_timers;
  waits copy_timers;
  std::map<std::string, time_point> shunned_until;
};

allocator::allocator() : memory_(std::make_unique<memory>()) {}

allocator::~allocator() = default;

allocation_plan allocator::plan(const cluster_state& state, time_point now) {
  memory_->node_timers.begin_round(now);
  verdict found = judge_nodes(state, memory_->node_timers);
  memory_->node_timers.end_round();

  allocation_plan result;
  memory_->copy_timers.begin_round(now);
  if (found.record.holder == state.origin().self) {
    chart cluster{state, found.standings};
    memory_->place_copies(cluster);
    result.moves = cluster.moves();
    if (found.record != state.allocation())
      result.record = std::move(found.record);
  } else {
    memory_->copy_timers.end_round();
  }
  if (const auto due = memory_->copy_timers.next_due())
    memory_->node_timers.review_at(*due);
  result.review_at = memory_->node_timers.next_due();
  return result;
}

}  // namespace troupe
