#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string_view>

#include "actors/cluster/cluster_service.hpp"

namespace troupe {

class links;

/// How long a lease lasts. After an eviction or a promotion, writes may stall for this long.
inline constexpr std::chrono::milliseconds lease_duration{250};

/// What lets any copy answer a get without asking the primary. Any thread may call.
///
/// A node that grants a lease says how new its metadata is, and promises that until the lease ends
/// it acknowledges no write that passes over a copy which that metadata has in sync. So a copy that
/// is in sync by metadata as new as that of each other copy's node has every acknowledged write.
/// Leases are between nodes, whatever shards they share, and are asked for only while gets come.
class read_leases {
public:
  /// The arguments must outlive it.
  read_leases(const node_context& context, links& peers, const cluster_service& cluster);
  ~read_leases();

  void stop() const;

  /// True if this node's copy, as found in the directory before the call, has every write that was
  /// acknowledged before the call. It never waits.
  [[nodiscard]] bool covers(std::string_view index_uuid, std::uint32_t number) const;
  /// Succeeds at such a moment, after renewing leases. Fails with `errors::shard_unavailable`
  /// within a second or two otherwise.
  void confirm(std::string_view index_uuid, std::uint32_t number, callback<done> next) const;

  /// When all that was granted so far, to one node or to any, has ended.
  [[nodiscard]] std::chrono::steady_clock::time_point granted_until(std::string_view node_id) const;
  [[nodiscard]] std::chrono::steady_clock::time_point granted_until() const;

private:
  struct parts;
  std::shared_ptr<parts> parts_;
};

}  // namespace troupe
