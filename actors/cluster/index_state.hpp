#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actors/cluster/routing.hpp"
#include "engine/base/settings.hpp"

namespace troupe {

class mapping;

/// One index's side of an alias. An empty string means none.
struct index_alias {
  std::string name;
  /// A query, as JSON.
  std::string filter;
  std::string index_routing;
  /// Routings with commas between them.
  std::string search_routing;
  std::optional<bool> is_write_index;
  std::optional<bool> is_hidden;

  bool operator==(const index_alias&) const = default;
};

/// All that is known of one index at one moment. Immutable once published.
struct index_state {
  std::string uuid;
  std::string name;
  bool closed = false;
  /// Only what was set, under full keys (`index.refresh_interval`); all of it is valid.
  troupe::settings settings;
  std::shared_ptr<const troupe::mapping> mapping;
  /// Grows with each change of the mapping.
  std::uint64_t mapping_version = 1;
  /// Ordered by name.
  std::vector<index_alias> aliases;
  /// Grows each time that the index is opened after being closed.
  std::uint64_t times_opened = 0;

  // These follow from `settings`.
  shard_routing routing;
  std::uint32_t replicas = 0;
  bool hidden = false;
  /// For `check_blocks`.
  std::uint8_t blocks = 0;

  [[nodiscard]] const index_alias* find_alias(std::string_view alias) const noexcept;
  /// The primaries and replicas, or 0 if it is closed.
  [[nodiscard]] std::uint64_t open_shard_copies() const noexcept {
    return closed ? 0 : routing.shards * (std::uint64_t{replicas} + 1);
  }
  /// Sets `settings` and what follows from them, but not `mapping`.
  void adopt_settings(troupe::settings values);
};

using index_ptr = std::shared_ptr<const index_state>;

}  // namespace troupe
