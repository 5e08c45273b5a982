#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "actors/cluster/cluster_state.hpp"

// Placements in Elasticsearch's terms, for the endpoints that show them.
namespace troupe {

enum class copy_phase : std::uint8_t { started, relocating, initializing, unassigned };

/// It points into the state that it was listed from.
struct listed_copy {
  const index_state* index;
  std::uint32_t shard;
  /// Null if it has not been placed.
  const shard_copy* copy = nullptr;
  copy_phase phase = copy_phase::unassigned;
  bool is_primary = false;
  /// Null if it is unassigned.
  const member* node = nullptr;
  /// Null unless it is relocating.
  const member* moving_to = nullptr;

  [[nodiscard]] bool serves() const noexcept { return phase <= copy_phase::relocating; }
  /// Such as `STARTED`.
  [[nodiscard]] std::string_view phase_name() const noexcept;
  /// Such as `NODE_LEFT`. Empty unless it is unassigned.
  [[nodiscard]] std::string_view unassigned_reason() const noexcept;
};

/// The primary and then the replicas, placed or not. A copy that moves is listed once, where it
/// serves. The copies of a closed index are listed as they were left.
[[nodiscard]] std::vector<listed_copy> list_copies(const cluster_state& state,
                                                   const index_state& index, std::uint32_t shard);
/// The same for every shard of some indices, in order.
[[nodiscard]] std::vector<listed_copy> list_copies(const cluster_state& state,
                                                   const std::vector<index_ptr>& indices);

/// From best to worst.
enum class health_status : std::uint8_t { green, yellow, red };

[[nodiscard]] std::string_view name_of(health_status status) noexcept;
/// Throws `errors::illegal_argument`.
[[nodiscard]] health_status parse_health_status(std::string_view name);

struct shard_counts {
  void add(const cluster_state& state, const index_state& index, std::uint32_t shard);
  void add(const cluster_state& state, const index_state& index);

  [[nodiscard]] double active_percent() const noexcept;

  health_status status = health_status::green;
  std::int64_t active_primaries = 0;
  std::int64_t active = 0;
  std::int64_t relocating = 0;
  std::int64_t initializing = 0;
  std::int64_t unassigned = 0;
  std::int64_t unassigned_primaries = 0;
  /// Those unassigned that wait for their nodes to return.
  std::int64_t delayed = 0;
};

/// Whether the member is running and is not given up on.
[[nodiscard]] bool is_present(const cluster_state& state, const member& node);

}  // namespace troupe
