#pragma once

#include <memory>
#include <mutex>

#include "actors/runtime/node_context.hpp"
#include "engine/base/message.hpp"
#include "engine/phases/shard_search.hpp"
#include "schema/search.capnp.h"

namespace troupe {

class cluster_service;

/// What a hold keeps of one shard.
struct held_shard {
  searchable_shard shard;
  /// A scroll's search, which knows how far it has come. Null for a point in time.
  std::shared_ptr<shard_search> scroll;
  /// Each page may come through another reader, and a client may ask for two at once.
  std::mutex scroll_mutex;
};

/// The views that scrolls and points in time hold on this node. They belong to no reader and no
/// link, so any node can go on with a search that another began. A hold ends when it is released
/// or has been unused for its keep-alive, and loses the shards of an index that is closed or
/// deleted. Any thread may call.
class held_views {
public:
  /// Other clusters can only name a hold by its token.
  enum class users : std::uint8_t { members, other_clusters };

  /// Borrows its arguments.
  held_views(const node_context& node, const cluster_service& cluster, users served);

  // The hold is in use for as long as the result of one of these two is kept.

  /// Adds a shard to the target's hold. Throws a 429 if that is one hold too many.
  [[nodiscard]] std::shared_ptr<held_shard> keep(schema::Target::Reader target,
                                                 const std::shared_ptr<shard_search>& search);
  /// Throws `errors::context_missing`.
  [[nodiscard]] std::shared_ptr<held_shard> find(schema::Target::Reader target);

  [[nodiscard]] message<schema::HoldsResult> serve(schema::HoldsRequest::Reader request);
  /// Ends all holds, and takes no more.
  void stop();

private:
  struct table;
  std::shared_ptr<table> table_;
};

}  // namespace troupe
