#include <algorithm>
#include <tuple>
#include <vector>

#include "actors/cluster/allocation/edits.hpp"
#include "actors/cluster/allocation/rules.hpp"
#include "actors/cluster/allocation/steps.hpp"

namespace troupe::allocation {
namespace {

bool is_leaving(const seat& at) {
  return at.copy->is_leaving;
}

bool is_idle(const seat& at) {
  return at.copy->state == copy_state::absent || at.copy->state == copy_state::failed;
}

class repairer {
public:
  repairer(chart& cluster, waits& timers) : cluster_(cluster), timers_(timers) {
    for (const node_row& node : cluster.nodes()) {
      if (node.is_healthy() && node.who->holds_data && node.objection.empty() &&
          std::ranges::find(zones_, node.zone, &node_row::zone) == zones_.end())
        zones_.push_back(&node);
    }
  }

  /// Its replicas are placed together with its primary, so they start empty.
  void place_new(shard_row& shard) {
    restore_copies(shard);
    add_missing(shard);
    const seat* first = best_seat(
        shard, [](const seat& at) { return !is_idle(at); },
        [](const seat& at) {
          return std::tuple{at.copy->failures, !at.node->is_healthy(), at.node->primaries};
        });
    if (first != nullptr)
      promote(cluster_, shard, *first->node);
  }

  void complete(shard_row& shard) {
    drop_surplus(shard);
    restore_copies(shard);
    add_missing(shard);
    finish_move(shard);
  }

  /// Moves a copy off a node where it is not welcome, or out of a zone that has too many.
  void move_misplaced(shard_row& shard) {
    for (const seat& at : shard.seats) {
      const int crowd = copies_in_zone(shard, *at.node, at.node);
      const auto is_less_crowded = [&](const node_row* other) {
        return copies_in_zone(shard, *other, at.node) < crowd;
      };
      const bool must_leave = !is_welcome(*shard.index, *at.node);
      if (!must_leave && (crowd == 0 || std::ranges::none_of(zones_, is_less_crowded)))
        continue;
      if (!may_add_copy(shard) || is_source_busy(cluster_, shard))
        return;
      const node_row* home = best_home(cluster_, shard, at.node);
      if (home != nullptr && (must_leave || is_less_crowded(home)) && !must_wait(shard, *home)) {
        begin_move(cluster_, shard, *at.node, *home);
        return;
      }
    }
  }

private:
  void drop(shard_row& shard, const seat& at) {
    cluster_.edit(shard, [&](shard_placement& next) { drop_copy(next, at.copy->node); });
  }

  [[nodiscard]] bool must_wait(const shard_row& shard, const node_row& home) const {
    return is_source_busy(cluster_, shard) || is_target_busy(cluster_, shard, home);
  }

  void drop_surplus(shard_row& shard) {
    while (const seat* useless = find_seat(shard, [](const seat& at) {
             return is_leaving(at) && at.copy->state != copy_state::in_sync;
           }))
      drop(shard, *useless);
    const auto may_go = [&](const seat& at) { return !is_leaving(at) && &at != shard.primary(); };
    const auto worth = [&](const seat& at) {
      return std::tuple{!is_idle(at),
                        at.is_active,
                        is_welcome(*shard.index, *at.node),
                        -copies_in_zone(shard, *at.node, nullptr),
                        -cluster_.copies_of(*shard.index, *at.node),
                        -at.node->copies};
    };
    while (shard.shortfall() < 0)
      drop(shard, *best_seat(shard, may_go, worth));
  }

  /// Brings back, or replaces, the copies that are absent or have failed.
  void restore_copies(shard_row& shard) {
    // Backwards, because a copy may be dropped, and its replacement goes last.
    for (std::size_t position = shard.seats.size(); position-- > 0;) {
      const seat at = shard.seats[position];
      if (at.copy->state == copy_state::absent)
        restore_absent(shard, at);
      else if (at.copy->state == copy_state::failed)
        restore_failed(shard, at);
    }
  }

  void restore_absent(shard_row& shard, const seat& at) {
    if (!at.node->is_member()) {
      drop(shard, at);
      return;
    }
    if (at.node->is_up() && at.node->who->holds_data) {
      recover(shard, at);
      return;
    }
    // Nothing is gained by waiting for a node that the copy would then have to leave.
    if (find_seat(shard, is_leaving) != nullptr || !is_welcome(*shard.index, *at.node) ||
        has_waited(timers_, shard, *at.copy, shard.index->policy.patience))
      replace(shard, at);
  }

  void restore_failed(shard_row& shard, const seat& at) {
    if (!has_waited(timers_, shard, *at.copy, retry_delay(*at.copy)))
      return;
    if (at.copy->failures % tries_per_node == 0) {
      at.node->is_shunned = true;
      if (replace(shard, at))
        return;
    }
    recover(shard, at);
  }

  /// Such a copy mostly replays a log, so it does not wait its turn.
  void recover(shard_row& shard, const seat& at) {
    if (at.node->is_healthy())
      cluster_.edit(shard, [&](shard_placement& next) {
        reassign(next, at.copy->node, copy_state::recovering);
      });
  }

  /// False if there is nowhere else for the copy. If there is, it may have to wait its turn.
  bool replace(shard_row& shard, const seat& at) {
    if (find_seat(shard, is_leaving) != nullptr) {
      drop(shard, at);
      return true;
    }
    const node_row* home = may_add_copy(shard) ? best_home(cluster_, shard, at.node) : nullptr;
    if (home != nullptr && !must_wait(shard, *home)) {
      cluster_.edit(shard, [&](shard_placement& next) {
        drop_copy(next, at.copy->node);
        // So that the delays go on growing if the fault is not the node's.
        add_copy(next, home->who->id).failures = at.copy->failures;
      });
    }
    return home != nullptr;
  }

  void add_missing(shard_row& shard) {
    while (shard.shortfall() > 0) {
      if (const seat* leaving = find_seat(shard, is_leaving)) {
        cluster_.edit(shard, [&](shard_placement& next) {
          copy_at(next, leaving->copy->node).is_leaving = false;
        });
        continue;
      }
      if (!may_add_copy(shard) || is_source_busy(cluster_, shard))
        return;
      const node_row* home = best_home(cluster_, shard, nullptr);
      if (home == nullptr || must_wait(shard, *home))
        return;
      cluster_.edit(shard, [&](shard_placement& next) { add_copy(next, home->who->id); });
    }
  }

  void finish_move(shard_row& shard) {
    const seat* leaving = find_seat(shard, is_leaving);
    const auto is_unready = [](const seat& at) {
      return !is_leaving(at) && !(at.is_active && at.node->is_healthy());
    };
    if (leaving == nullptr || find_seat(shard, is_unready) != nullptr)
      return;
    if (leaving != shard.primary()) {
      drop(shard, *leaving);
    } else if (shard.placement->successor.empty()) {
      const seat* heir = best_seat(
          shard, [](const seat& at) { return !is_leaving(at); },
          [&](const seat& at) {
            return std::tuple{!is_welcome(*shard.index, *at.node), at.node->primaries};
          });
      cluster_.edit(shard, [&](shard_placement& next) { next.successor = heir->copy->node; });
    }
  }

  chart& cluster_;
  waits& timers_;
  /// A node of each zone that can take copies.
  std::vector<const node_row*> zones_;
};

}  // namespace

void repair(chart& cluster, waits& timers) {
  repairer mend{cluster, timers};
  for (shard_row& shard : cluster.shards()) {
    if (shard.placement->primary.empty() && shard.is_new())
      mend.place_new(shard);
  }
  for (shard_row& shard : cluster.shards()) {
    if (shard.has_active_primary())
      mend.complete(shard);
  }
  for (shard_row& shard : cluster.shards()) {
    if (shard.is_settled())
      mend.move_misplaced(shard);
  }
}

void begin_move(chart& cluster, shard_row& shard, const node_row& from, const node_row& to) {
  cluster.edit(shard, [&](shard_placement& next) {
    copy_at(next, from.who->id).is_leaving = true;
    add_copy(next, to.who->id);
  });
}

}  // namespace troupe::allocation
