#pragma once

#include <string>
#include <string_view>

#include "actors/cluster/cluster_state.hpp"

// The metadata as the values of the store: see schema/metadata.capnp.
namespace troupe {

[[nodiscard]] std::string encode_index(const index_state& index);
[[nodiscard]] index_state decode_index(std::string_view record);

/// Leaves out the transient settings.
[[nodiscard]] std::string encode_globals(const cluster_globals& globals);
[[nodiscard]] cluster_globals decode_globals(std::string_view record);

}  // namespace troupe
