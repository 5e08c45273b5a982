#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "actors/cluster/cluster_service.hpp"
#include "actors/cluster/resolve.hpp"
#include "actors/protocol/search_options.hpp"
#include "actors/runtime/node_context.hpp"
#include "actors/runtime/outcome.hpp"
#include "engine/phases/parsed_search.hpp"
#include "engine/phases/search_result.hpp"

namespace troupe {

class copy_chooser;
class shard_directory;
class transport;
struct remote_status;

/// A search as its client put it, with names in place of shards.
struct search_call {
  parsed_search search{};
  /// Names, aliases and patterns, with commas between them. Each may come after `cluster:`.
  std::string indices{};
  resolve_options index_options{};
  std::string routing{};
  std::string preference{};
  search_options options{};
};

/// The ways to and from other clusters. Either may be null.
struct remote_transports {
  transport* outward;
  transport* inward;
};

/// The way to search, for endpoints and actors alike. Owns the node's readers and its links to
/// other clusters. Any thread may call.
class search_service {
public:
  /// Adds its routes to `peers`. The arguments must outlive every search.
  search_service(const node_context& node, links& peers, const cluster_service& cluster,
                 const shard_directory& shards, copy_chooser& chooser, remote_transports remotes);
  ~search_service();

  /// Once the metadata is loaded: dials other clusters, and lets them dial.
  void start() const;
  /// Ends the readers and those links. Searches then fail.
  void stop() const;

  [[nodiscard]] std::vector<remote_status> remotes() const;

  /// Starts a search, and returns the way to cancel it. May throw if it cannot begin.
  [[nodiscard]] job search(search_call call, callback<search_outcome> next) const;
  /// The same for several searches, each of which succeeds or fails alone.
  [[nodiscard]] job search_many(std::vector<search_call> calls, std::size_t max_concurrent,
                                callback<std::vector<search_outcome>> next) const;

private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace troupe
