#pragma once

#include <cstddef>
#include <string_view>

#include "engine/aggregate/aggregate.hpp"

namespace troupe {

inline constexpr std::string_view aggregation_memory_setting = "indices.breaker.request.limit";
inline constexpr std::string_view default_aggregation_memory = "40%";

/// Reads a size, `-1` for no limit, or a percentage of what the machine has or the process's
/// control group allows. Throws `errors::illegal_argument`, naming `name`.
[[nodiscard]] std::size_t parse_memory(std::string_view text, std::string_view name);

/// The pool of all the aggregations in this process.
[[nodiscard]] aggregate::memory_pool& aggregation_memory();

}  // namespace troupe
