#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "actors/protocol/remote.hpp"
#include "actors/protocol/search_scope.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

class remote_links;

struct remote_question {
  std::string cluster;
  wire<schema::LocateRequest> request;
};

using remote_scopes = std::vector<outcome<search_scope>>;

/// Asks each cluster where its shards are, through any of its nodes that answers, and waits for the
/// first links to the nodes that hold them. Gives up after ten seconds, or at `deadline`.
void locate_in_remotes(const node_context& node, remote_links& remotes,
                       std::vector<remote_question> questions,
                       std::optional<std::chrono::steady_clock::time_point> deadline,
                       callback<remote_scopes> next);

}  // namespace troupe
