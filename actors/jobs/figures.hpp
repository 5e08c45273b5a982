#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "actors/cluster/allocation/listing.hpp"
#include "actors/runtime/node_context.hpp"
#include "actors/runtime/outcome.hpp"
#include "engine/base/message.hpp"
#include "engine/index/store/shard_stats.hpp"
#include "schema/figures.capnp.h"

// What only each node knows of itself, gathered with one message to a node.
namespace troupe {

class links;
class shard_directory;

/// Before `peers` starts: has this node answer for its figures. The arguments must outlive `peers`.
void serve_figures(const node_context& context, links& peers, const shard_directory& shards);

/// A node that takes longer to answer is reported as failed.
inline constexpr std::chrono::seconds figures_patience{5};

struct figures_wanted {
  /// Those that serve are measured, and their nodes are asked.
  std::vector<listed_copy> copies{};
  /// These are asked in any case.
  std::vector<member_ptr> nodes{};
  bool recoveries = false;
  bool machines = false;
};

struct copy_figures {
  shard_stats stats;
  std::int64_t max_seq_no = -1;
};

struct cluster_figures {
  /// Empty if the node was not asked, or did not answer.
  [[nodiscard]] schema::NodeFigures::Reader of(const member& node) const;
  /// Null if the copy was not measured.
  [[nodiscard]] const copy_figures* of(const listed_copy& copy) const;
  /// Why a copy that was to be measured was not, or null.
  [[nodiscard]] const error* failure_of(const listed_copy& copy) const;
  /// Of those among `listed` that were measured.
  [[nodiscard]] shard_stats sum(std::span<const listed_copy> listed, bool only_primaries) const;

  using copy_key = std::tuple<std::string, std::uint32_t, std::string>;

  // By node id.
  std::map<std::string, message<schema::NodeFigures>> answers;
  std::map<std::string, error> failures;
  // By index uuid, shard and node id.
  std::map<copy_key, copy_figures> copies;
  std::map<copy_key, error> copy_failures;
};

/// Never fails as a whole.
void gather_figures(const node_context& context, const links& peers, const figures_wanted& wanted,
                    callback<cluster_figures> next);

}  // namespace troupe
