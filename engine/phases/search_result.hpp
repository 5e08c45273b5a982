#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/message.hpp"
#include "engine/phases/hit_merger.hpp"
#include "schema/search.capnp.h"

namespace troupe {

struct search_profile;
struct search_request;

namespace errors {
inline constexpr error_kind search_timeout{"search_timeout_exception", 429};
}

/// What might cure a shard's failure.
enum class remedy : std::uint8_t { none, other_copy, time };

struct shard_failure {
  std::string index;
  std::uint32_t shard;
  /// Empty if there was no copy to ask.
  std::string node;
  error cause;
  remedy cure = remedy::none;
  /// Whether the shard is of a cluster that the search may do without.
  bool is_excused = false;
};

struct shard_tally {
  std::size_t total = 0;
  std::size_t skipped = 0;
  std::vector<shard_failure> failures{};
};

/// One cluster's part in a search that names other clusters.
struct cluster_tally {
  /// Empty for the coordinator's own.
  std::string name;
  /// The index expression that it was given.
  std::string indices;
  bool skip_unavailable = false;
  /// Why its shards could not be found, if they could not.
  std::optional<error> failure{};
  bool timed_out = false;
  shard_tally shards{};
};

/// One hit as its shard wrote it.
class fetched_hit {
public:
  fetched_hit(const message<schema::FetchResult>& from, unsigned index);

  [[nodiscard]] std::string_view json() const noexcept { return json_; }

private:
  std::shared_ptr<const void> owner_;
  std::string_view json_;
};

struct hit_list {
  std::optional<total_hits> total{};
  float max_score = std::numeric_limits<float>::quiet_NaN();
  std::vector<fetched_hit> hits{};
  /// For each hit in turn, a list for each of the request's `inner_hits`.
  std::vector<hit_list> inner_hits{};
  std::optional<std::uint64_t> total_groups{};
};

struct search_result {
  std::chrono::milliseconds took{};
  bool timed_out = false;
  std::uint32_t reduce_phases = 1;
  shard_tally shards{};
  /// Empty unless the search names other clusters.
  std::vector<cluster_tally> clusters{};
  hit_list found{};
  /// Set if the request has a `terminate_after`.
  std::optional<bool> terminated_early{};
  /// The value of `aggregations`, or empty.
  std::string aggregations{};
  /// The value of `suggest`, or empty.
  std::string suggestions{};
  /// The id of the scroll or point in time, or empty.
  std::string hold_id{};
  std::shared_ptr<const search_profile> profile{};
};

/// A search that shards' failures brought down.
struct phase_failure {
  std::string_view phase;
  std::string_view reason;
  /// At least one.
  std::vector<shard_failure> failures;
};

using search_outcome = std::variant<search_result, phase_failure, error>;

[[nodiscard]] std::uint16_t status_of(const search_outcome& outcome) noexcept;

/// Writes the members of the reply to a search into the object that `out` has open.
void write_result(json_writer& out, const search_result& result, const search_request& request);
/// Writes the value of `error`.
void write_phase_failure(json_writer& out, const phase_failure& failed);
/// Writes the value of `_shards`.
void write_shards(json_writer& out, const shard_tally& shards);
/// Writes a `_clusters` member, unless there are none.
void write_clusters(json_writer& out, const std::vector<cluster_tally>& clusters);
/// About how many bytes the reply takes.
[[nodiscard]] std::size_t estimated_size(const search_outcome& outcome) noexcept;

}  // namespace troupe
