#include "actors/cluster/allocation/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace troupe::allocation {
namespace {

/// Reports come one by one. Siding with the first could leave the last copy in sync on a node that
/// turns out to be the one cut off.
constexpr std::chrono::milliseconds time_for_reports{600};
/// Longer than a lease, so that by then a node which has one is known to run.
constexpr std::chrono::seconds time_for_leases{10};

/// A place in `cluster_state::members`.
using position = std::size_t;
using node_set = std::vector<bool>;

class judge {
public:
  judge(const cluster_state& state, waits& timers)
      : state_(state), members_(state.members()), timers_(timers), broken_(members_.size()) {
    for (position node = 0; node < members_.size(); ++node) {
      down_.push_back(!state.is_up(members_[node]->id));
      for (const node_run& lost : members_[node]->lost)
        take_report(node, lost);
    }
  }

  [[nodiscard]] verdict decide() {
    readmit();
    overturn();
    give_up_on_unleased();
    const node_set accused = give_up_on_unlinked();
    verdict result;
    for (position node = 0; node < members_.size(); ++node) {
      const bool is_doubtful = accused[node] || !is_live(node);
      result.standings.push_back(is_doubtful ? standing::doubtful : standing::healthy);
      if (down_[node]) {
        result.standings.back() = standing::down;
        result.record.down.push_back(run_of(node));
      }
    }
    result.record.holder = elect(result.standings);
    return result;
  }

private:
  [[nodiscard]] bool is_live(position node) const { return members_[node]->is_live; }
  [[nodiscard]] node_run run_of(position node) const {
    return {members_[node]->id, members_[node]->run};
  }

  [[nodiscard]] std::optional<position> find(std::string_view id) const {
    const auto found =
        std::ranges::partition_point(members_, [id](const member_ptr& at) { return at->id < id; });
    if (found == members_.end() || (*found)->id != id)
      return std::nullopt;
    return static_cast<position>(found - members_.begin());
  }

  [[nodiscard]] std::optional<position> find(const node_run& wanted) const {
    const auto found = find(wanted.id);
    return found && members_[*found]->run == wanted.run ? found : std::nullopt;
  }

  void take_report(position reporter, const node_run& lost) {
    const auto other = find(lost);
    if (!other || *other == reporter || !is_live(reporter))
      return;
    if (reports_.emplace(reporter, *other).second && !reports_.contains({*other, reporter})) {
      broken_[reporter].push_back(*other);
      broken_[*other].push_back(reporter);
    }
  }

  void readmit() {
    for (position node = 0; node < members_.size(); ++node) {
      if (down_[node] && is_live(node))
        down_[node] = std::ranges::any_of(broken_[node], [&](position at) { return !down_[at]; });
    }
  }

  /// Those that are up can turn out to be the smaller side, or can all die, and would then keep the
  /// others out for good. So a verdict is dropped once a fresh one has long been the better.
  void overturn() {
    const auto count_live = [&](const node_set& nodes) {
      std::size_t count = 0;
      for (position node = 0; node < members_.size(); ++node)
        count += nodes[node] && is_live(node) ? 1 : 0;
      return count;
    };
    if (count_live(down_) == 0)
      return;
    node_set fresh(members_.size());
    for (position node = 0; node < members_.size(); ++node)
      fresh[node] = down_[node] && !is_live(node);
    while (const auto node = most_to_blame(fresh))
      fresh[*node] = true;
    if (count_live(fresh) < count_live(down_) && timers_.has_lasted("overturn", time_for_leases))
      down_ = std::move(fresh);
  }

  /// If most have no lease, the fault is the store's, and nobody is given up on.
  void give_up_on_unleased() {
    const auto others = std::ranges::count(down_, false) - 1;
    if (live_and_up() * 2 <= others)
      return;
    for (position node = 0; node < members_.size(); ++node) {
      if (!down_[node] && !is_live(node))
        down_[node] = timers_.has_lasted(name_of(node), time_for_leases);
    }
  }

  /// Returns the nodes whose loss leaves no broken pair, whether or not their time has come.
  [[nodiscard]] node_set give_up_on_unlinked() {
    std::set<std::pair<position, position>> lasting;
    for (const auto& [from, about] : reports_) {
      const std::pair<position, position> pair = std::minmax(from, about);
      if (!down_[from] && !down_[about] &&
          timers_.has_lasted(name_of(pair.first) + name_of(pair.second), time_for_reports))
        lasting.insert(pair);
    }
    node_set out = down_;
    while (const auto node = most_to_blame(out)) {
      const bool has_lasted = std::ranges::any_of(broken_[*node], [&](position other) {
        return !out[other] && lasting.contains(std::minmax(*node, other));
      });
      down_[*node] = has_lasted || is_reported_by_most(*node);
      out[*node] = true;
    }
    return out;
  }

  [[nodiscard]] bool is_reported_by_most(position node) const {
    const auto reporters = std::ranges::count_if(broken_[node], [&](position other) {
      return !down_[other] && reports_.contains({other, node});
    });
    return reporters >= 2 && reporters * 2 > live_and_up() - (is_live(node) ? 1 : 0);
  }

  /// Nothing if there is no broken pair among the nodes that are not `out`.
  [[nodiscard]] std::optional<position> most_to_blame(const node_set& out) {
    std::optional<position> worst;
    std::tuple<bool, int, int> worst_blame;
    for (position node = 0; node < members_.size(); ++node) {
      int pairs = 0;
      int unreported = 0;
      for (const position other : broken_[node]) {
        if (out[node] || out[other])
          continue;
        ++pairs;
        unreported += reports_.contains({node, other}) ? 0 : 1;
      }
      const std::tuple blame{!is_live(node), pairs, unreported};
      if (pairs > 0 && (!worst || blame > worst_blame ||
                        (blame == worst_blame && cost_of_losing(node) <= cost_of_losing(*worst)))) {
        worst = node;
        worst_blame = blame;
      }
    }
    return worst;
  }

  /// The shards that only it has in sync, its copies in sync, and its primaries.
  using cost = std::tuple<int, int, int>;

  [[nodiscard]] cost cost_of_losing(position node) {
    if (costs_.empty()) {
      costs_.resize(members_.size());
      for (const index_ptr& index : state_.indices()) {
        for (std::uint32_t shard = 0; shard < index->routing.shards; ++shard)
          add_costs(state_.placement(index->uuid, shard));
      }
    }
    return costs_[node];
  }

  void add_costs(const shard_placement& shard) {
    const auto in_sync = std::ranges::count(shard.copies, copy_state::in_sync, &shard_copy::state);
    for (const shard_copy& copy : shard.copies) {
      const auto node = find(copy.node);
      if (!node || copy.state != copy_state::in_sync)
        continue;
      auto& [only_copies, copies, primaries] = costs_[*node];
      only_copies += in_sync == 1 ? 1 : 0;
      copies += 1;
      primaries += copy.node == shard.primary ? 1 : 0;
    }
  }

  [[nodiscard]] node_run elect(const std::vector<standing>& standings) const {
    if (const auto holder = find(state_.allocation().holder);
        holder && is_live(*holder) && !down_[*holder])
      return run_of(*holder);
    const auto first = std::ranges::find(standings, standing::healthy);
    return first == standings.end() ? node_run{} : run_of(first - standings.begin());
  }

  [[nodiscard]] std::ptrdiff_t live_and_up() const {
    std::ptrdiff_t count = 0;
    for (position node = 0; node < members_.size(); ++node)
      count += is_live(node) && !down_[node] ? 1 : 0;
    return count;
  }

  [[nodiscard]] std::string name_of(position node) const {
    return fmt::format("{}/{} ", members_[node]->id, members_[node]->run);
  }

  const cluster_state& state_;
  const std::vector<member_ptr>& members_;
  waits& timers_;
  /// Who says that it has lost whom.
  std::set<std::pair<position, position>> reports_;
  /// For each node, those with which it forms a broken pair.
  std::vector<std::vector<position>> broken_;
  node_set down_;
  /// Worked out only to break a tie.
  std::vector<cost> costs_;
};

}  // namespace

verdict judge_nodes(const cluster_state& state, waits& timers) {
  if (!state.origin().is_clustered)
    return {{state.origin().self, {}}, recorded_standings(state)};
  return judge{state, timers}.decide();
}

std::vector<standing> recorded_standings(const cluster_state& state) {
  std::vector<standing> standings;
  standings.reserve(state.members().size());
  for (const member_ptr& node : state.members()) {
    const bool is_live = state.origin().is_clustered ? node->is_live : node->id == state.own_id();
    if (!state.is_up(node->id))
      standings.push_back(standing::down);
    else
      standings.push_back(is_live ? standing::healthy : standing::doubtful);
  }
  return standings;
}

}  // namespace troupe::allocation
