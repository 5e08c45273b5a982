#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "actors/cluster/cluster_service.hpp"
#include "actors/protocol/shard.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

class buffer_budget;
class links;
class read_leases;
class shard_directory;

/// What the shards of a node share.
struct shard_surroundings {
  const node_context& context;
  const links& peers;
  const cluster_service& cluster;
  const read_leases& leases;
  shard_directory& shards;
  std::shared_ptr<buffer_budget> budget;
};

struct shard_address {
  std::string index_name;
  std::string index_uuid;
  std::uint32_t number;
  std::string directory;
};

/// Its first message must be a `follow_state`.
[[nodiscard]] shard_actor spawn_shard(const shard_surroundings& node, shard_address address);

}  // namespace troupe
