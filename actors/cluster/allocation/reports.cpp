#include <algorithm>

#include "actors/cluster/allocation/allocator.hpp"
#include "actors/cluster/allocation/edits.hpp"

namespace troupe {
namespace {

using namespace allocation;

/// A placement is stored whole at each change.

void take_started(shard_placement& shard, const copy_report& report, tenure current) {
  shard_copy& copy = copy_at(shard, report.node);
  const shard_copy* primary = shard.copy_on(shard.primary);
  if (primary == nullptr || copy.state == copy_state::absent || copy.state == copy_state::failed)
    return;
  if (primary == &copy ? report.during != shard.granted : primary->state != copy_state::in_sync)
    return;
  if (copy.started == current && report.during != current)
    return;
  copy.state = copy_state::in_sync;
  copy.started = report.during;
  copy.failure.clear();
  copy.failures = 0;
}

void take_failed(shard_placement& shard, const copy_report& report, const cluster_state& state) {
  shard_copy& copy = copy_at(shard, report.node);
  if (copy.state == copy_state::absent || copy.state == copy_state::failed)
    return;
  // A copy on a node that is down does not count: a primary that is cut off must not be able to
  // evict the copy that is about to replace it.
  const bool is_last = copy.state == copy_state::in_sync &&
                       std::ranges::none_of(shard.copies, [&](const shard_copy& other) {
                         return &other != &copy && other.state == copy_state::in_sync &&
                                other.failure.empty() && state.is_up(other.node);
                       });
  if (is_last && !copy.failure.empty() && shard.primary != report.node)
    return;
  copy.failure =
      report.failure.empty() ? "unknown" : report.failure.substr(0, shard_copy::max_failure_bytes);
  ++copy.failures;
  if (is_last)
    relieve(shard, report.node);
  else
    reassign(shard, report.node, copy_state::failed);
}

}  // namespace

std::optional<shard_placement> after_report(const cluster_state& state,
                                            const shard_placement& before,
                                            const copy_report& report) {
  const index_ptr index = state.find_by_uuid(report.index_uuid);
  const shard_copy* copy = before.copy_on(report.node);
  if (!index || copy == nullptr || copy->assignment != report.assignment ||
      before.primary_term != report.primary_term)
    return std::nullopt;
  shard_placement next = before;
  switch (report.what) {
    case copy_report::kind::started:
      take_started(next, report, state.tenure_of(*index, report.node));
      break;
    case copy_report::kind::failed:
      take_failed(next, report, state);
      break;
    case copy_report::kind::handed_over:
      if (before.successor == report.node && state.is_active(*index, *copy))
        begin_term(next, report.node, copy->started, state.origin().is_clustered);
  }
  if (next == before)
    return std::nullopt;
  return next;
}

}  // namespace troupe
