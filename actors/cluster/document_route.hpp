#pragma once

#include <cstdint>
#include <string_view>

#include "actors/cluster/cluster_state.hpp"

namespace troupe {

/// Throws a 400 if the index requires a routing and `routing` is empty.
void check_routing(const index_state& index, std::string_view id, std::string_view routing);

struct document_route {
  index_ptr index;
  std::uint32_t shard;
};

/// Where to read a document. `name` is an index or an alias of one. Throws if it cannot be read.
[[nodiscard]] document_route route_for_read(const cluster_state& state, std::string_view name,
                                            std::string_view id, std::string_view routing);

}  // namespace troupe
