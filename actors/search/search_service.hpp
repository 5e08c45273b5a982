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

class shard_directory;

/// A search as its client put it, with names in place of shards.
struct search_call {
  parsed_search search{};
  /// Names, aliases and patterns, with commas between them.
  std::string indices{};
  resolve_options index_options{};
  std::string routing{};
  std::string preference{};
  search_options options{};
};

/// The way to search, for endpoints and actors alike. Owns the node's readers. Any thread may call.
class search_service {
public:
  /// The references must outlive every search.
  search_service(const node_context& node, const cluster_service& cluster,
                 const shard_directory& shards);
  ~search_service();

  /// Ends the readers. Searches then fail.
  void stop() const;

  /// Starts a search, and returns the way to cancel it. Throws if the indices cannot be searched.
  [[nodiscard]] job search(search_call call, callback<search_outcome> next) const;
  /// The same for several searches, each of which succeeds or fails alone.
  [[nodiscard]] job search_many(std::vector<search_call> calls, std::size_t max_concurrent,
                                callback<std::vector<search_outcome>> next) const;

private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace troupe
