#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "actors/cluster/cluster_state.hpp"
#include "actors/cluster/read_preference.hpp"
#include "actors/protocol/search_scope.hpp"

namespace troupe {

class links;

/// Finds the active copies that a preference allows, for shards of this cluster. The scope lists
/// only the nodes that hold one, and gives them no readers.
class scope_builder {
public:
  /// Borrows its arguments. Throws a 400 if the preference allows only nodes that do not exist.
  scope_builder(const cluster_state& state, const read_preference& preference);

  /// Borrows `index` until the next call.
  void add_index(const index_state& index, std::string alias_filter = {});
  /// Adds a shard of the index that was added last.
  void add_shard(std::uint32_t number);

  [[nodiscard]] search_scope finish() && { return std::move(scope_); }

private:
  [[nodiscard]] bool is_favoured(const shard_placement& placed, const shard_copy& copy) const;
  [[nodiscard]] bool is_allowed(const shard_placement& placed, const shard_copy& copy) const;
  [[nodiscard]] std::uint32_t place_of(const std::string& node_id);
  [[nodiscard]] search_scope::no_copy explain_absence(const shard_placement& placed,
                                                      std::uint32_t number) const;

  const cluster_state& state_;
  const read_preference& preference_;
  /// The nodes that the preference names, ordered by id.
  std::vector<member_ptr> named_;
  /// By member: one more than its place in the scope's nodes, or 0.
  absl::InlinedVector<std::uint32_t, 8> places_;
  const index_state* index_ = nullptr;
  search_scope scope_;
};

/// Notes which of the scope's nodes `peers` has a link to.
void note_links(search_scope& scope, const links& peers);

}  // namespace troupe
