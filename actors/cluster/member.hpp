#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace troupe {

/// A node between one start and its end.
struct node_run {
  std::string id;
  std::uint64_t run = 0;

  auto operator<=>(const node_run&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// A node that has joined the cluster, whether or not it is running. Immutable once published.
struct member {
  // What it said of itself when it last started.
  std::string id;
  /// Drawn anew at each start. Never 0.
  std::uint64_t run = 0;
  std::string name;
  std::string zone;
  /// As `host:port`. A single node has no transport address.
  std::string transport_address;
  std::string http_address;
  /// Where other clusters may search it, or empty.
  std::string remote_address;
  std::string version;
  bool holds_data = true;

  /// Whether this run holds a lease in the store.
  bool is_live = false;
  /// Those that it says it has no link to, ordered. Empty unless it is live.
  std::vector<node_run> lost;
};

using member_ptr = std::shared_ptr<const member>;

/// Who allocates, and whom it has given up on. Its revision fences the allocator's commits.
struct allocator_record {
  node_run holder;
  /// Ordered. A node that has restarted since is not down.
  std::vector<node_run> down;

  bool operator==(const allocator_record&) const = default;
};

}  // namespace troupe
