#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/harness/simulated_cluster.hpp"
#include "tests/simulation/run/clients.hpp"

namespace troupe {

enum class fault : std::uint8_t {
  // After these, no copy that is searched can be out of date.
  kill,
  power_cut,
  stop,
  // These leave a node running that may not know what the others have done.
  pause,
  isolation,
  one_way_isolation,
  broken_link,
  reset,
  slow_links,
  slow_disk,
  absent_etcd,
  // These come only among others.
  etcd_out_of_reach,
  slow_etcd,
  lossy_etcd,
  split,
  blackout,
  power_cut_in_a_job,
  disk_error,
  count,
};

/// Brings faults upon a cluster, and does to it what operators do. It runs the simulation.
class troublemaker {
public:
  troublemaker(simulated_cluster& cluster, clients& users, std::string index)
      : cluster_(cluster), users_(users), index_(std::move(index)) {}

  /// Each fault ends, and the cluster is green again, before the next. The index keeps a replica.
  void strike_one_at_a_time(std::size_t count);
  /// Faults overlap, and some still last when it returns.
  void strike_at_will(std::size_t count);
  /// Ends every fault, and undoes the drains and closings.
  void make_peace();

  [[nodiscard]] std::size_t faults() const noexcept { return spells_.size(); }
  [[nodiscard]] bool has_caused(fault kind) const;
  /// Whether the request went to a node that was itself struck, or needed an etcd that was.
  [[nodiscard]] bool excuses(const failed_request& failure) const;
  /// Whether some node may have been behind the others at any time in a span.
  [[nodiscard]] bool may_have_misled(virtual_time from, virtual_time to) const;

private:
  /// From a fault until the cluster has had time to get over it.
  struct spell {
    fault kind;
    std::vector<const simulated_node*> victims;
    virtual_time began;
    virtual_time ended = virtual_time::max();
    /// Whether some node, which may be a primary, cannot commit a new field meanwhile.
    bool cuts_etcd = false;
  };

  [[nodiscard]] simulated_node& some_node();
  /// Often a primary's node or the allocator.
  [[nodiscard]] simulated_node& choose_victim();
  /// Runs until the victim holds leases and has requests at every stage.
  void crowd(simulated_node& victim);
  /// Runs until just after a step of a recovery or a commit, if one comes soon.
  void lie_in_wait();
  void strike(fault kind, simulated_node& victim);
  void strike_network(fault kind, simulated_node& victim, simulated_node& other);
  void operate(bool keeps_serving);
  void wait_a_while();
  void heal();
  void end_spells();
  void insist(const std::string& method, const std::string& target, const std::string& body);

  simulated_cluster& cluster_;
  clients& users_;
  std::string index_;
  timeline& time_ = cluster_.time();
  dice& luck_ = time_.luck();
  std::vector<spell> spells_;
  std::size_t orders_in_hand_ = 0;
  bool has_drained_ = false;
  bool has_closed_ = false;
};

}  // namespace troupe
