#pragma once

#include "actors/cluster/cluster_service.hpp"
#include "actors/protocol/metadata.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

class shard_directory;

/// Keeps `shards` filled. The arguments must outlive the host, its shards and their jobs.
[[nodiscard]] shard_host_actor spawn_shard_host(const node_context& context,
                                                const cluster_service& cluster,
                                                shard_directory& shards);

}  // namespace troupe
