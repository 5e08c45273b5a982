#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "actors/protocol/search.hpp"

namespace troupe {

/// The searches that find the inner hits of `groups`: for each group in turn, one for each
/// definition. They share the parse and the statistics of `parent`, and ask only its `slots`.
[[nodiscard]] search_batch expansion_of(const search_plan& parent,
                                        std::span<const std::uint32_t> slots,
                                        std::vector<std::optional<std::string>> groups);

}  // namespace troupe
