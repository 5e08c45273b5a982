#pragma once

#include <string_view>

#include "engine/aggregate/aggregation.hpp"

namespace troupe::aggregate {

/// The `nested` object whose documents `node` is given. Empty for root documents.
[[nodiscard]] std::string_view nested_path_around(const aggregation& node) noexcept;

}  // namespace troupe::aggregate
