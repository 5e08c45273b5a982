#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "actors/cluster/member.hpp"
#include "engine/base/settings.hpp"

// What the settings ask of the allocator.
namespace troupe::allocation {

/// The `require`, `include` and `exclude` settings of the cluster or of an index.
class node_filter {
public:
  node_filter() = default;
  /// `prefix` is `cluster` or `index`.
  node_filter(const settings& values, std::string_view prefix);

  /// The key of a setting that keeps copies off the node, or empty.
  [[nodiscard]] std::string_view objection_to(const member& node) const;

private:
  struct rule {
    std::string key;
    std::string attribute;
    std::vector<std::string> patterns;

    [[nodiscard]] bool matches(const member& node) const;
  };

  std::vector<rule> required_;
  std::vector<rule> included_;
  std::vector<rule> excluded_;
};

/// Which copies a setting is about.
struct copy_kinds {
  bool primaries = true;
  bool replicas = true;
};

struct cluster_policy {
  explicit cluster_policy(const settings& values);

  copy_kinds may_place;
  copy_kinds may_balance;
  node_filter filter;
  /// How many copies a node may receive at once, and how many it may send.
  std::int64_t max_incoming;
  std::int64_t max_outgoing;
  /// How many shards may move at once before none is moved for evenness. Negative for no limit.
  std::int64_t max_moves;
};

struct index_policy {
  index_policy(const settings& values, const cluster_policy& cluster);

  copy_kinds may_place;
  copy_kinds may_balance;
  node_filter filter;
  /// How long a copy waits for its node to return.
  std::chrono::nanoseconds patience;
};

}  // namespace troupe::allocation
