#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "actors/cluster/index_state.hpp"
#include "engine/base/settings.hpp"

namespace troupe {

/// The metadata that belongs to no index.
struct cluster_globals {
  std::string cluster_uuid;
  std::string node_id;
  troupe::settings persistent;
  troupe::settings transient;
  /// `transient` over `persistent`.
  troupe::settings settings;
  /// For `check_blocks`.
  std::uint8_t blocks = 0;

  /// Works out `settings` and `blocks`.
  void combine_settings();
};

struct alias_group {
  std::string name;
  /// The names of the indices that have the alias, ordered.
  std::vector<std::string> indices;
};

/// The metadata at one moment. Immutable once published; a copy costs a pointer for each index.
class cluster_state {
public:
  [[nodiscard]] const cluster_globals& globals() const noexcept { return *globals_; }

  /// Ordered by name.
  [[nodiscard]] const std::vector<index_ptr>& indices() const noexcept { return by_name_; }
  /// Null if there is none.
  [[nodiscard]] index_ptr find(std::string_view name) const;
  [[nodiscard]] index_ptr find_by_uuid(std::string_view uuid) const;

  /// Ordered by name.
  [[nodiscard]] const std::vector<std::shared_ptr<const alias_group>>& aliases() const noexcept {
    return aliases_;
  }
  [[nodiscard]] const alias_group* find_alias(std::string_view name) const;

  /// The primaries and replicas of all open indices.
  [[nodiscard]] std::uint64_t open_shard_copies() const noexcept { return open_shard_copies_; }

  void set_globals(cluster_globals globals);
  /// Adds an index, or replaces the one with its uuid.
  void put(const index_ptr& index);
  void remove(std::string_view uuid);

private:
  void join_alias(const std::string& alias, const std::string& index);
  void leave_alias(const std::string& alias, const std::string& index);

  std::shared_ptr<const cluster_globals> globals_ = std::make_shared<const cluster_globals>();
  std::vector<index_ptr> by_name_;
  std::vector<index_ptr> by_uuid_;
  std::vector<std::shared_ptr<const alias_group>> aliases_;
  std::uint64_t open_shard_copies_ = 0;
};

using state_ptr = std::shared_ptr<const cluster_state>;

}  // namespace troupe
