#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "actors/cluster/index_state.hpp"
#include "actors/cluster/member.hpp"
#include "actors/cluster/placement.hpp"
#include "engine/base/settings.hpp"

namespace troupe {

/// The metadata that belongs to no index.
struct cluster_globals {
  std::string cluster_uuid;
  /// How often the store has been rebuilt from the nodes.
  std::uint64_t epoch = 0;
  /// The uuids of the indices deleted last, oldest first. A node removes no other index's files.
  std::vector<std::string> deleted_indices;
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

/// The placements of one index, by shard. Those that did not change keep their addresses.
struct index_placement {
  std::string uuid;
  std::vector<std::shared_ptr<const shard_placement>> shards;
};

/// Whose state it is, and how new.
struct state_origin {
  node_run self;
  /// False for a single node, which has no etcd.
  bool is_clustered = false;
  /// Rises with each change, other than to a lease. Comparable between nodes.
  std::uint64_t revision = 0;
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

  [[nodiscard]] const state_origin& origin() const noexcept { return origin_; }
  [[nodiscard]] const std::string& own_id() const noexcept { return origin_.self.id; }

  /// Ordered by id.
  [[nodiscard]] const std::vector<member_ptr>& members() const noexcept { return members_; }
  [[nodiscard]] member_ptr find_member(std::string_view id) const;
  [[nodiscard]] const allocator_record& allocation() const noexcept { return *allocation_; }
  /// Whether it is a member that the allocator has not given up on.
  [[nodiscard]] bool is_up(std::string_view node_id) const;

  /// Null if none of the index's shards has been placed. It may list fewer than the index has.
  [[nodiscard]] std::shared_ptr<const index_placement> placements(std::string_view uuid) const;
  /// An empty one if the shard has not been placed.
  [[nodiscard]] const shard_placement& placement(std::string_view uuid, std::uint32_t shard) const;
  /// The tenure that a copy of the index on that node would now be in.
  [[nodiscard]] tenure tenure_of(const index_state& index, std::string_view node_id) const;
  /// Whether the copy is in sync and open, on a node that is up.
  [[nodiscard]] bool is_active(const index_state& index, const shard_copy& copy) const;

  void set_origin(state_origin origin) { origin_ = std::move(origin); }
  void set_allocation(allocator_record record);
  /// Adds a member, or replaces the one with its id.
  void put(member_ptr node);
  void remove_member(std::string_view id);
  /// Replaces all the placements of an index. `remove` drops them too.
  void put(std::shared_ptr<const index_placement> placements);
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
  state_origin origin_;
  std::vector<member_ptr> members_;
  std::shared_ptr<const allocator_record> allocation_ = std::make_shared<const allocator_record>();
  std::vector<std::shared_ptr<const index_placement>> placements_;
};

using state_ptr = std::shared_ptr<const cluster_state>;

}  // namespace troupe
