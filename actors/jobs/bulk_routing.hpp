#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "actors/jobs/bulk.hpp"

namespace troupe {

/// The writes of a bulk that go to one shard.
struct shard_batch {
  const index_state* index;
  std::uint32_t number;
  /// Places in `bulk::writes`, ascending.
  std::vector<std::uint32_t> writes{};
  message<schema::WriteRequest> request{};
};

/// The places of the names that are no index or alias, and that a write would create.
[[nodiscard]] std::vector<std::uint32_t> names_to_create(const bulk& work,
                                                         const cluster_state& state);

/// How many copies of a shard must be active: `all`, or a number. Throws if it is neither.
[[nodiscard]] std::int64_t copies_required(std::string_view count, std::uint32_t replicas);
/// Set if the batch's shard has fewer active copies than the writes ask for.
[[nodiscard]] std::optional<error> lack_of_copies(const bulk& work, const shard_batch& batch,
                                                  const cluster_state& state);

/// Routes the writes by `work.state`, and gives a failure to those that cannot go. `refusals` has,
/// for each name, why its index could not be created, or null.
[[nodiscard]] std::vector<shard_batch> route_writes(
    bulk& work, const std::vector<std::shared_ptr<const error>>& refusals,
    const node_context& context);

/// Adds to a failure the index and the shard where it arose.
[[nodiscard]] error in_shard(error failure, const index_state& index, std::uint32_t number);

}  // namespace troupe
