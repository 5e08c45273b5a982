#pragma once

#include <caf/fwd.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/cluster/etcd/etcd_store.hpp"
#include "actors/runtime/transport.hpp"

namespace troupe {

struct network_options {
  /// For both ports.
  std::string host = "127.0.0.1";
  std::uint16_t port = 9300;
  std::string advertised;
  std::optional<std::uint16_t> remote_port;
  std::string remote_advertised;

  // Paths of PEM files. Each transport uses TLS if it has authorities.
  std::string certificate;
  std::string key;
  std::vector<std::string> member_authorities;
  std::vector<std::string> remote_authorities;
  std::vector<std::string> remote_client_authorities;
};

/// A real node's ways out, as in `node_outlets`.
struct real_outlets {
  /// Without endpoints of etcd, those of a single node. Throws an error that says what is wrong.
  real_outlets(caf::actor_system& system, const network_options& network, const etcd_options& etcd);

  std::unique_ptr<metadata_store> shared_store;
  std::unique_ptr<transport> members;
  std::unique_ptr<transport> to_remotes;
  std::unique_ptr<transport> from_remotes;
};

}  // namespace troupe
