#pragma once

#include <optional>
#include <vector>

#include "actors/cluster/blocks.hpp"
#include "actors/gateway/request.hpp"
#include "actors/jobs/broadcast.hpp"

// For the endpoints that ask something of every shard of some indices.
namespace troupe {

class json_writer;

/// The open indices that the request names, in order. Throws if one of them has a block against
/// `access`, if that is given.
[[nodiscard]] std::vector<index_ptr> open_indices_named_by(const request& in,
                                                           const cluster_state& state,
                                                           std::optional<index_access> access);

/// Writes the `_shards` member: how many copies there should be, how many answered, and the
/// failures.
void write_shards_member(json_writer& out, const std::vector<index_ptr>& indices,
                         const std::vector<shard_call>& calls);

}  // namespace troupe
