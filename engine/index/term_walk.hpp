#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/base/automaton.hpp"
#include "engine/index/view.hpp"

namespace troupe {

/// The first `limit` terms of a field, in the order of their bytes, that `wanted` accepts in any
/// segment of the view.
[[nodiscard]] std::vector<std::string> accepted_terms(const view& documents, std::string_view field,
                                                      const automaton& wanted, std::size_t limit);

}  // namespace troupe
