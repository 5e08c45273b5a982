#pragma once

#include <string>

#include "actors/cluster/cluster_service.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

class get_service;
class links;
class read_leases;
class search_service;
class shard_directory;

/// How a node presents itself.
struct node_identity {
  std::string name = "troupe";
  std::string cluster_name = "troupe";
  /// The Elasticsearch version that clients are told.
  std::string reported_version = "8.19.0";
  /// `host:port`.
  std::string http_address;
  std::string zone;
  bool holds_data = true;
};

/// The parts of a node that endpoints use. They outlive every request.
struct services {
  const node_context& context;
  const node_identity& identity;
  const links& peers;
  const cluster_service& cluster;
  const read_leases& leases;
  const shard_directory& shards;
  const search_service& search;
  const get_service& gets;
};

}  // namespace troupe
