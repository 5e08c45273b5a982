#pragma once

#include <string_view>
#include <vector>

#include "actors/cluster/cluster_state.hpp"

namespace troupe {

/// The members that `selectors` name, ordered by id, whether or not they are up. The selectors have
/// commas between them, and none means all. Each is `_all`, `_local`, `_master` (the allocator), an
/// id, a pattern of names or hosts, `zone:` and a pattern, or a role such as `data:true`. A role
/// with `false` takes its nodes out of those named before it.
[[nodiscard]] std::vector<member_ptr> select_nodes(const cluster_state& state,
                                                   std::string_view selectors);

/// The host of a member's transport address, or else of its HTTP address.
[[nodiscard]] std::string_view host_of(const member& node) noexcept;

}  // namespace troupe
