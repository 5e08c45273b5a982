#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "actors/cluster/metadata_store.hpp"

namespace troupe {

struct etcd_options {
  /// Such as `https://10.0.0.1:2379`. Plain `http` is only for loopback.
  std::vector<std::string> endpoints;
  /// The keys are under `troupe/<cluster_name>/`.
  std::string cluster_name;
  /// PEM files. Without an authority, the system's are trusted. The certificate and its key are for
  /// an etcd that asks its clients for one.
  std::string authority_path{};
  std::string certificate_path{};
  std::string key_path{};
  /// How much history to keep at least. The store compacts what is twice as old.
  std::chrono::milliseconds history = std::chrono::minutes{5};
};

/// A store in etcd, reached from a thread of its own. Commits wait for `watch` to connect. Throws
/// `errors::illegal_argument` if the options are unfit.
[[nodiscard]] std::unique_ptr<metadata_store> make_etcd_store(const etcd_options& options);

}  // namespace troupe
