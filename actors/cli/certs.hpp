#pragma once

#include <string>
#include <vector>

namespace troupe {

struct certs_options {
  std::string folder;
  std::string cluster_name = "troupe";
  /// Each is `NAME=HOST[,HOST...]`, or a `NAME` that is also the host.
  std::vector<std::string> nodes;
  int days = 3650;
};

/// Writes the authority, unless the folder has one, and a certificate and a key for each node.
/// Throws, before it writes anything, if that would replace a file.
void write_certs(const certs_options& options);

}  // namespace troupe
