#pragma once

#include <cstdint>

#include "actors/cluster/cluster_state.hpp"

namespace troupe {

/// What a request does to an index.
enum class index_access : std::uint8_t {
  read,            ///< Gets and searches.
  write,           ///< Writing and deleting documents.
  metadata_read,   ///< Reading settings, mappings, aliases and statistics.
  metadata_write,  ///< Changing them; also force-merging.
  remove,          ///< Deleting the index.
};

/// Throws `cluster_block_exception` if a block on the cluster, or on `index`, forbids `access`.
void check_blocks(const cluster_state& state, index_access access);
void check_blocks(const cluster_state& state, const index_state& index, index_access access);

/// The blocks that an index's or the cluster's settings turn on.
[[nodiscard]] std::uint8_t blocks_set_by(const settings& values);

class json_writer;

/// Writes a set of blocks as `_cluster/state` shows it: an object with a member for each.
void write_blocks(json_writer& out, std::uint8_t blocks);

}  // namespace troupe
