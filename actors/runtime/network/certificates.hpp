#pragma once

#include <string>
#include <vector>

namespace troupe {

/// Both as PEM.
struct credential {
  std::string certificate;
  std::string key;
};

/// A new, self-signed authority on the curve P-256.
[[nodiscard]] credential make_authority(const std::string& cluster_name, int days);
/// For dialling, and for being dialled at any of `hosts`, which are names or IP addresses. Throws
/// if the authority is malformed, or its key is not its certificate's.
[[nodiscard]] credential make_node_credential(const credential& authority, const std::string& name,
                                              const std::vector<std::string>& hosts, int days);

}  // namespace troupe
