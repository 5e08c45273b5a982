#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/settings.hpp"

// Other clusters, as settings declare them and index expressions name them.
namespace troupe {

/// The most nodes that another cluster is believed to have.
inline constexpr std::size_t max_remote_nodes = 4096;

struct remote_cluster {
  std::string name;
  /// As `host:port`. At least one.
  std::vector<std::string> seeds;
  bool skip_unavailable = false;

  bool operator==(const remote_cluster&) const = default;
};

/// Those that have seeds, ordered by name.
[[nodiscard]] std::vector<remote_cluster> remote_clusters_in(const settings& cluster);

/// Throws a 400 unless `key`, which is `cluster.remote.NAME.seeds`, has a fit name and addresses.
void check_seeds(const settings& source, std::string_view key);

/// What an index expression asks of one cluster.
struct cluster_part {
  /// Empty for this cluster.
  std::string cluster;
  std::string indices;
  bool skip_unavailable = false;
};

[[nodiscard]] inline bool names_other_clusters(std::string_view expression) noexcept {
  return expression.find(':') != std::string_view::npos;
}

/// Reads items such as `logs`, `east:logs`, `*:logs-*` and `-west:*`. The parts are ordered by
/// cluster, so this one is first. Throws if a cluster is unknown or wrongly excluded.
[[nodiscard]] std::vector<cluster_part> split_by_cluster(std::string_view expression,
                                                         const std::vector<remote_cluster>& known);

}  // namespace troupe
