#pragma once

#include <string_view>

#include "actors/protocol/remote.hpp"
#include "actors/search/planning.hpp"

// The question of where another cluster's shards are, from both sides.
namespace troupe {

[[nodiscard]] wire<schema::LocateRequest> locate_request(std::string_view indices,
                                                         const resolve_options& options,
                                                         std::string_view routing,
                                                         std::string_view preference);

/// Answers for this cluster. Throws as `locate_shards` does.
[[nodiscard]] wire<schema::LocateResult> answer_locate(const cluster_state& state,
                                                       schema::LocateRequest::Reader request);

/// Throws unless all of the answer's sizes, places and addresses are possible.
void check_located(schema::LocateResult::Reader answer);

/// The shards in an answer that has been checked, with a node for each of the answer's in turn.
[[nodiscard]] search_scope read_located(schema::LocateResult::Reader answer,
                                        std::string_view cluster);

}  // namespace troupe
