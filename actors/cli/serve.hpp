#pragma once

#include <cstdint>
#include <string>

#include "actors/cli/outlets.hpp"
#include "actors/gateway/services.hpp"

namespace troupe {

struct serve_options {
  std::string data_path;
  std::uint16_t port = 9200;
  node_identity identity;
  network_options network;
  /// Its cluster name is taken from `identity`.
  etcd_options etcd;
};

/// Runs a node until SIGTERM or SIGINT. Returns the exit status.
int serve(const serve_options& options);

}  // namespace troupe
