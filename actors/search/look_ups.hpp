#pragma once

#include "actors/protocol/search.hpp"

// The documents that `terms` and `more_like_this` refer to are read once, before any shard is
// asked, so that all shards see the same.
namespace troupe {

class cluster_state;
class get_service;
struct node_context;

/// Whether the search, or the filter of an alias, refers to any.
[[nodiscard]] bool needs_look_ups(const parsed_search& search, const search_scope& scope);

/// Gives `next` the search with its documents. May throw instead, as for a missing index.
void look_up_documents(const node_context& node, const cluster_state& state,
                       const get_service& gets, const parsed_search& search,
                       const search_scope& scope, callback<parsed_search> next);

}  // namespace troupe
