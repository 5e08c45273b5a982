#pragma once

#include "actors/cluster/cluster_service.hpp"
#include "actors/protocol/metadata.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

class links;
class read_leases;
class shard_directory;

/// Keeps `shards` filled, and has `peers` route writes, commands and replication to the shards'
/// actors. The arguments must outlive the host, its shards and their jobs.
[[nodiscard]] shard_host_actor spawn_shard_host(const node_context& context, links& peers,
                                                const cluster_service& cluster,
                                                const read_leases& leases, shard_directory& shards);

}  // namespace troupe
