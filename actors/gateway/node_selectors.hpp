#pragma once

#include <string_view>

#include "actors/gateway/services.hpp"

namespace troupe {

inline constexpr std::string_view node_host = "127.0.0.1";

/// Whether any of `selectors`, with commas between them, names this node.
[[nodiscard]] bool selects_node(const services& node, std::string_view selectors);

/// Throws a 400 if `preference` limits a read to other nodes.
void check_preferred_nodes(const services& node, std::string_view preference);

}  // namespace troupe
