#include "actors/cluster/allocation/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actors/cluster/allocation/rules.hpp"
#include "engine/base/units.hpp"

namespace troupe {
namespace {

using namespace allocation;

class explainer {
public:
  /// The index must be open.
  explainer(const cluster_state& state, const listed_copy& listed)
      : listed_(listed),
        cluster_(state, recorded_standings(state)),
        shard_(std::ranges::find(cluster_.indices(), listed.index, &index_row::state)
                   ->shards[listed.shard]) {
    if (const auto* own = std::ranges::find(shard_.seats, listed.copy, &seat::copy);
        own != shard_.seats.end())
      node_ = own->node;
    home_ = best_home(cluster_, shard_, node_);
  }

  [[nodiscard]] placement_explanation explain() {
    placement_explanation result = summarize();
    for (const node_row& node : cluster_.nodes()) {
      if (node.who != listed_.node)
        result.nodes.insert(&node == home_ ? result.nodes.begin() : result.nodes.end(),
                            decide(node));
    }
    return result;
  }

private:
  [[nodiscard]] static std::string name_of(const node_row& node) {
    return node.is_member() ? fmt::format("node [{}]", node.who->name)
                            : "a node that has been removed";
  }

  [[nodiscard]] bool lacks_source() const {
    return !shard_.is_new() && !shard_.has_active_primary();
  }

  [[nodiscard]] bool must_wait(const node_row& node) const {
    return is_source_busy(cluster_, shard_) || is_target_busy(cluster_, shard_, node);
  }

  [[nodiscard]] node_decision decide(const node_row& node) const {
    const auto no = [&](std::string_view rule, std::string reason) {
      return node_decision{node.who, "no", rule, std::move(reason)};
    };
    switch (obstacle_to(shard_, node)) {
      case obstacle::holds_no_data:
        return no("data_role", "the node holds no data");
      case obstacle::down:
        return no("node_down", "the node is down");
      case obstacle::doubtful:
        return no("node_down", "the node has no lease in etcd");
      case obstacle::has_copy:
        return no("same_shard", "the node already has a copy of this shard");
      case obstacle::filtered:
        return no("filter", fmt::format("the setting [{}] keeps copies off the node",
                                        objection_to(*shard_.index, node)));
      case obstacle::none:
        break;
    }
    if (lacks_source())
      return no("replica_after_primary_active", "there is no active primary to copy from");
    if (!may_add_copy(shard_))
      return no("enable", "a [routing.allocation.enable] setting forbids new copies");
    if (must_wait(node))
      return {node.who, "throttled", "throttling",
              "the node, or the primary's, is in as many recoveries as it may be"};
    return {
        node.who, "yes", "",
        fmt::format("the node can take the copy; it has {} of this index and {} in all, and its "
                    "zone has {} of this shard",
                    cluster_.copies_of(*shard_.index, node), node.copies,
                    copies_in_zone(shard_, node, node_))};
  }

  [[nodiscard]] placement_explanation summarize() const {
    switch (listed_.phase) {
      case copy_phase::unassigned:
        return explain_unassigned();
      case copy_phase::initializing:
        return {"yes", listed_.is_primary || listed_.copy->state == copy_state::in_sync
                           ? "The copy is being opened."
                           : "The copy is catching up with the primary."};
      case copy_phase::relocating:
        return {"no", fmt::format("The copy is moving to node [{}], and serves until the new one "
                                  "is in sync.",
                                  listed_.moving_to->name)};
      case copy_phase::started:
        break;
    }
    if (!is_welcome(*shard_.index, *node_)) {
      const std::string cause = node_->who->holds_data
                                    ? fmt::format("The setting [{}] keeps copies off this node.",
                                                  objection_to(*shard_.index, *node_))
                                    : "This node holds no data.";
      return {"no", fmt::format("{} {}", cause, prospects().summary)};
    }
    if (home_ != nullptr &&
        copies_in_zone(shard_, *home_, node_) < copies_in_zone(shard_, *node_, node_))
      return {"no", "Another zone has fewer copies of this shard. " + prospects().summary};
    return {"yes",
            "The copy may stay where it is. It moves only if that makes the nodes more even."};
  }

  [[nodiscard]] placement_explanation explain_unassigned() const {
    const shard_copy* copy = listed_.copy;
    if (copy != nullptr && !copy->failure.empty() && node_->is_up())
      return {"allocation_delayed",
              fmt::format("The copy failed on {}: {}. It is tried again {} after that{}.",
                          name_of(*node_), copy->failure, format_duration(retry_delay(*copy)),
                          copy->state == copy_state::in_sync
                              ? ", and only there, because no other copy is sure to be complete"
                              : fmt::format(", and elsewhere after {} tries", tries_per_node))};
    if (lacks_source() && listed_.is_primary)
      return {
          "no_valid_shard_copy",
          fmt::format("No copy with every acknowledged write is on a node that is up. The shard "
                      "waits for {} to return.",
                      fmt::join(in_sync_nodes(), " or "))};
    if (lacks_source())
      return {"no", "A replica is copied from the primary, which is not active."};
    if (copy == nullptr)
      return prospects();
    if (node_->is_up())
      return {"yes", fmt::format("The copy is about to catch up on {}.", name_of(*node_))};
    return {home_ == nullptr ? "no" : "allocation_delayed",
            fmt::format("The copy is on {}, which is down, and catches up if that returns. {}",
                        name_of(*node_),
                        home_ == nullptr
                            ? "No other node can take it."
                            : fmt::format("It is replaced once the node has been away for {}.",
                                          format_duration(shard_.index->policy.patience)))};
  }

  [[nodiscard]] placement_explanation prospects() const {
    if (home_ == nullptr)
      return {"no", "No node can take the copy. Add a node, or see what keeps it off each."};
    const node_decision best = decide(*home_);
    if (best.decision == "yes")
      return {"yes", fmt::format("The copy is about to go to {}.", name_of(*home_))};
    return {best.decision,
            fmt::format("The copy would go to {}, but {}.", name_of(*home_), best.reason)};
  }

  [[nodiscard]] std::vector<std::string> in_sync_nodes() const {
    std::vector<std::string> names;
    for (const seat& at : shard_.seats) {
      if (at.copy->state == copy_state::in_sync)
        names.push_back(name_of(*at.node));
    }
    return names;
  }

  const listed_copy& listed_;
  chart cluster_;
  const shard_row& shard_;
  /// Where the copy is or was, if anywhere, and where it would go next.
  const node_row* node_ = nullptr;
  const node_row* home_ = nullptr;
};

}  // namespace

placement_explanation explain_placement(const cluster_state& state, const listed_copy& copy) {
  if (copy.index->closed)
    return {copy.serves() ? "yes" : "no",
            "The index is closed, so its copies stay as they are until it is opened."};
  return explainer{state, copy}.explain();
}

}  // namespace troupe
