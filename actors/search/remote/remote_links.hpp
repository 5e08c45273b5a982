#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "actors/cluster/cluster_service.hpp"
#include "actors/cluster/remote_clusters.hpp"
#include "actors/runtime/links.hpp"
#include "schema/remote.capnp.h"

namespace troupe {

/// How long a search waits for the first link to an address.
inline constexpr std::chrono::seconds dial_patience{2};

struct remote_status {
  remote_cluster declared;
  std::size_t linked_nodes;
};

/// This node's links to other clusters: to the seeds that settings name, and to the nodes that
/// those say there are. Any thread may call.
class remote_links {
public:
  struct reach {
    /// The peers that can be asked now. Seeds come first.
    std::vector<std::string> linked;
    /// Whether a link is being tried for the first time.
    bool is_dialling = false;
  };

  /// The arguments must outlive it. Without a `network` no cluster can be reached.
  remote_links(const node_context& node, const cluster_service& cluster, transport* network);

  /// Follows the settings from now on.
  void start(link_end self);
  void stop();

  /// What the links call a node of that cluster.
  [[nodiscard]] static std::string peer_name(std::string_view cluster, std::string_view address);
  [[nodiscard]] const links& peers() const noexcept { return links_; }

  [[nodiscard]] reach reach_of(std::string_view cluster);
  /// Keeps links to the nodes in an answer that has been checked. Throws if `peer` is no longer of
  /// that cluster.
  void learn(std::string_view cluster, std::string_view peer, schema::LocateResult::Reader answer);

  /// Ordered by name.
  [[nodiscard]] std::vector<remote_status> statuses();

private:
  struct remote {
    [[nodiscard]] bool is_seed(std::string_view address) const;

    remote_cluster declared;
    /// What the last answer said. The addresses are ordered.
    std::string uuid{};
    std::vector<std::string> nodes{};
    /// For each seed and node, when it was first dialled.
    std::map<std::string, std::chrono::steady_clock::time_point, std::less<>> dialled{};
  };

  void watch_settings();
  void on_link(const link_event& event);
  // These need the lock.
  void adopt_settings();
  void update_peers();

  const node_context& node_;
  const cluster_service& cluster_;
  std::mutex mutex_;
  std::vector<remote_cluster> declared_;
  std::map<std::string, remote, std::less<>> remotes_;
  bool is_stopped_ = false;
  links links_;
};

}  // namespace troupe
