#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "actors/cluster/allocation/allocator.hpp"
#include "actors/cluster/allocation/policy.hpp"
#include "actors/cluster/allocation/verdict.hpp"

namespace troupe::allocation {

struct node_row {
  const member* who = nullptr;
  std::size_t position = 0;
  standing stands = standing::down;
  /// A node that names no zone is alone in one.
  std::size_t zone = 0;
  /// The cluster's setting that keeps copies off it, or empty.
  std::string_view objection{};
  /// Whether copies have lately kept failing on it.
  bool is_shunned = false;

  // As they will be when the moves and handovers that are under way have ended.
  int copies = 0;
  int primaries = 0;
  // What is under way.
  int incoming = 0;
  int outgoing = 0;
  int handovers = 0;

  [[nodiscard]] bool is_member() const noexcept { return !who->id.empty(); }
  [[nodiscard]] bool is_up() const noexcept { return stands != standing::down; }
  [[nodiscard]] bool is_healthy() const noexcept { return stands == standing::healthy; }
};

struct shard_row;

struct index_row {
  const index_state* state;
  index_policy policy;
  std::span<shard_row> shards{};
  /// See `chart::copies_of`.
  std::vector<int> copies_by_node{};
};

/// A copy and its node.
struct seat {
  const shard_copy* copy;
  node_row* node;
  bool is_active;
};

struct shard_row {
  index_row* index;
  std::uint32_t number;
  const shard_placement* placement;
  /// One for each copy. An edit voids them, and all that they point to but the nodes.
  absl::InlinedVector<seat, 3> seats{};
  std::unique_ptr<shard_placement> edited{};

  /// Null if the node has none.
  [[nodiscard]] const seat* seat_on(const node_row& node) const noexcept;
  /// Null if there is none.
  [[nodiscard]] const seat* primary() const noexcept;
  [[nodiscard]] bool has_active_primary() const noexcept;
  /// Whether no copy has ever been in sync, so that there is nothing to lose or to send.
  [[nodiscard]] bool is_new() const noexcept;
  /// Whether every copy is active, and none is moving or taking over.
  [[nodiscard]] bool is_settled() const noexcept;
  /// How many copies that are not leaving it lacks. Negative if it has too many.
  [[nodiscard]] std::int64_t shortfall() const noexcept;
};

/// A state's nodes and shards, cross-referenced and counted, on which a plan is drafted.
class chart {
public:
  /// `state` must outlive it. There is one standing for each member.
  chart(const cluster_state& state, std::span<const standing> standings);
  chart(const chart&) = delete;
  chart& operator=(const chart&) = delete;

  [[nodiscard]] bool is_clustered() const noexcept { return is_clustered_; }
  [[nodiscard]] const cluster_policy& policy() const noexcept { return policy_; }
  /// The members, in the state's order.
  [[nodiscard]] std::span<node_row> nodes() noexcept { return {nodes_.data(), nodes_.size() - 1}; }
  /// The open indices, and their shards. Closed ones only weigh on their nodes.
  [[nodiscard]] std::span<index_row> indices() noexcept { return indices_; }
  [[nodiscard]] std::span<shard_row> shards() noexcept { return shards_; }
  /// How many copies are leaving their nodes.
  [[nodiscard]] int leaving() const noexcept { return leaving_; }

  /// Like `node_row::copies`, for one index.
  [[nodiscard]] int copies_of(index_row& index, const node_row& node) const;

  /// `change` may read the seats as they were, but must not keep them.
  void edit(shard_row& shard, absl::FunctionRef<void(shard_placement&)> change);
  [[nodiscard]] bool has_edits() const noexcept { return !edited_.empty(); }
  /// One for each shard that was edited, in the order of their first edits.
  [[nodiscard]] std::vector<shard_move> moves() const;

private:
  void add_nodes(const cluster_state& state, std::span<const standing> standings);
  void add_index(const cluster_state& state, const index_state& index);
  [[nodiscard]] node_row& node_named(std::string_view id);
  void find_seats(shard_row& shard);
  /// Adds the shard to the counts, or with -1 takes it out.
  void count(const shard_row& shard, int sign);

  bool is_clustered_;
  cluster_policy policy_;
  /// The last stands for every node that is no longer a member.
  std::vector<node_row> nodes_;
  absl::flat_hash_map<std::string_view, std::size_t> positions_;
  std::vector<index_row> indices_;
  std::vector<shard_row> shards_;
  std::vector<const shard_row*> edited_;
  int leaving_ = 0;
};

}  // namespace troupe::allocation
