#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "actors/protocol/reader.hpp"
#include "actors/runtime/links.hpp"

namespace troupe {

class held_views;
class shard_directory;

/// Answers the searches that come over links. Each link has readers of its own, which end with it:
/// so a dead coordinator's views are released at once, and no node can name another's contexts.
class link_readers {
public:
  /// Adds its routes to `peers`, which must be stopped before this is destroyed.
  link_readers(const node_context& node, links& peers, const shard_directory& shards,
               held_views& holds);

  void stop();

private:
  /// All of a search's requests go to one reader, which then parses it once.
  [[nodiscard]] reader_actor reader_for(link_id link, schema::ContextId::Reader context);
  void on_event(const link_event& event);

  const node_context& node_;
  const shard_directory& shards_;
  held_views& holds_;
  std::mutex mutex_;
  /// A reader is null until it is needed.
  std::map<link_id, std::vector<reader_actor>> readers_;
};

}  // namespace troupe
