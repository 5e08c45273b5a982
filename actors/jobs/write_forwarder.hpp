#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "actors/cluster/cluster_service.hpp"
#include "actors/protocol/bulk.hpp"
#include "actors/protocol/shard.hpp"

namespace troupe {

class links;

namespace errors {
inline constexpr error_kind unavailable_shards{"unavailable_shards_exception", 503};
}

/// The actor that sends writes to primaries, and what it needs for that.
struct write_sender {
  bulk_actor::pointer self;
  const node_context& context;
  const cluster_service& cluster;
  const links& peers;
};

/// Takes a request to its shard's primary, and to the next one if that is lost, for up to
/// `timeout`. `next` runs in the sender. A failure other than a 5xx means that nothing was applied.
void forward_write(const write_sender& sender, wire<schema::WriteRequest> request,
                   std::chrono::nanoseconds timeout, callback<write_answer> next);

}  // namespace troupe
