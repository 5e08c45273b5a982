#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/cluster/cluster_service.hpp"
#include "actors/cluster/resolve.hpp"
#include "actors/protocol/search_options.hpp"
#include "actors/protocol/view_hold.hpp"
#include "actors/runtime/node_context.hpp"
#include "actors/runtime/outcome.hpp"
#include "engine/phases/parsed_search.hpp"
#include "engine/phases/search_result.hpp"

namespace troupe {

class copy_chooser;
class get_service;
class shard_directory;
class transport;
struct hold_order;
struct hold_report;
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
  /// Set to open a scroll or a point in time, or to go on with a scroll. The token is left empty.
  std::optional<view_hold> hold{};
};

/// The ways to and from other clusters. Either may be null.
struct remote_transports {
  transport* outward;
  transport* inward;
};

/// The way to search, for endpoints and actors alike. Owns the node's readers, the views that it
/// holds and its links to other clusters. Any thread may call.
class search_service {
public:
  /// Adds its routes to `peers`. The arguments must outlive every search.
  search_service(const node_context& node, links& peers, const cluster_service& cluster,
                 const shard_directory& shards, copy_chooser& chooser, const get_service& gets,
                 remote_transports remotes);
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

  /// Lists, labels or ends scrolls or points in time. Throws a 400 if an id is malformed.
  void tend_holds(const hold_order& order, callback<hold_report> next) const;

private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace troupe
