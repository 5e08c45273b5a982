#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "actors/cluster/allocation/allocator.hpp"

namespace troupe {

/// One state, an allocator for each node, and primaries that report what real ones would. Every
/// change of a placement is checked for safety.
class model_cluster {
public:
  /// The nodes are `a`, `b` and so on. An index's uuid is its name.
  explicit model_cluster(int nodes, bool is_clustered = true);

  void add_node(const std::string& id, std::string zone = "", bool holds_data = true);
  void add_index(const std::string& name, int shards, int replicas);
  void set(const std::string& key, const std::string& value);
  void set(const std::string& index, const std::string& key, const std::string& value);
  void set_closed(const std::string& index, bool is_closed);

  void change_node(const std::string& id, const std::function<void(member&)>& change);
  /// `reporter` lists `lost`.
  void lose(const std::string& reporter, const std::string& lost);
  /// Both list each other.
  void cut(const std::string& one, const std::string& other);
  void heal();
  /// The others list it, and it keeps its lease.
  void kill(const std::string& id);
  void set_lease(const std::string& id, bool is_live);
  void restart(const std::string& id);

  /// Commits each running node's plan, or with `chance` a random part. False if all are empty.
  bool plan(std::mt19937* chance = nullptr);
  /// The same for what the primaries have to report.
  bool report(std::mt19937* chance = nullptr);
  /// False if the report is void.
  bool report(copy_report::kind what, const std::string& index, std::uint32_t number,
              const std::string& node);
  /// Plans and reports until nothing changes, in no time.
  void settle();
  /// Settles now, and whenever a plan has asked to be reviewed.
  void run_for(std::chrono::nanoseconds time);

  [[nodiscard]] const shard_placement& shard(const std::string& index,
                                             std::uint32_t number = 0) const {
    return state.placement(index, number);
  }
  /// The ids, joined.
  [[nodiscard]] std::string down() const;
  /// Whether each shard has just the copies that it should, all active.
  [[nodiscard]] bool is_green() const;
  /// For each running node that holds data. An empty `index` means all.
  [[nodiscard]] std::map<std::string, int> copies(const std::string& index = "") const;
  [[nodiscard]] std::map<std::string, int> primaries() const;

  cluster_state state;
  std::chrono::steady_clock::time_point now;
  /// Copies on these fail instead of starting.
  std::set<std::string> broken;
  /// How many copies have been put on nodes that did not have them.
  int copies_made = 0;

private:
  void change_index(const std::string& name, const std::function<void(index_state&)>& change);
  void commit(const std::string& index, std::uint32_t number, shard_placement next, bool is_report);
  bool report_on(const index_state& index, std::uint32_t number);
  [[nodiscard]] std::map<std::string, int> count(
      const std::function<bool(const index_state&, const shard_placement&, const shard_copy&)>&
          counts) const;

  bool is_clustered_;
  /// Of the nodes that run.
  std::map<std::string, allocator> allocators_;
  std::optional<std::chrono::steady_clock::time_point> review_at_;
};

/// The greatest count less the least.
[[nodiscard]] int spread(const std::map<std::string, int>& counts);

}  // namespace troupe
