#pragma once

#include <cstdint>
#include <string>

#include "actors/gateway/services.hpp"

namespace troupe {

struct serve_options {
  std::string data_path;
  std::uint16_t port = 9200;
  node_identity identity;
};

/// Runs a node until SIGTERM or SIGINT. Returns the exit status.
int serve(const serve_options& options);

}  // namespace troupe
