#include "actors/cluster/document_route.hpp"

#include "actors/cluster/blocks.hpp"
#include "actors/cluster/resolve.hpp"
#include "engine/base/error.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {

void check_routing(const index_state& index, std::string_view id, std::string_view routing) {
  constexpr error_kind routing_missing{"routing_missing_exception", 400};
  if (routing.empty() && index.mapping->routing_required())
    throw error{routing_missing, "routing is required for [{}]/[{}]", index.name, id}
        .with("index", index.name)
        .with("index_uuid", "_na_");
}

document_route route_for_read(const cluster_state& state, std::string_view name,
                              std::string_view id, std::string_view routing) {
  const document_target target = resolve_for_read(state, name);
  check_blocks(state, *target.index, index_access::read);
  const std::string_view used = target.routing(routing);
  check_routing(*target.index, id, used);
  return {target.index, target.index->routing.shard_of(id, used)};
}

}  // namespace troupe
