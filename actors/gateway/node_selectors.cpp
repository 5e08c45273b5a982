#include "actors/gateway/node_selectors.hpp"

#include <algorithm>

#include "actors/cluster/names.hpp"
#include "engine/base/split.hpp"
#include "engine/base/wildcard.hpp"

namespace troupe {

bool selects_node(const services& node, std::string_view selectors) {
  const state_ptr state = node.cluster.state();
  return std::ranges::any_of(split_list(selectors), [&](std::string_view selector) {
    return selector == "_all" || selector == "_local" || selector == "_master" ||
           selector == "data:true" || selector == "master:true" ||
           selector == state->globals().node_id || matches_wildcard(selector, node.identity.name) ||
           matches_wildcard(selector, node_host);
  });
}

void check_preferred_nodes(const services& node, std::string_view preference) {
  if (preference.starts_with("_shards:"))
    take_until('|', preference);
  if (take_until(':', preference) == "_only_nodes" && !selects_node(node, preference))
    throw error{errors::illegal_argument, "no data nodes with criteria [{}] found", preference};
}

}  // namespace troupe
