#pragma once

#include <cstddef>

#include "engine/aggregate/aggregate.hpp"

namespace troupe {

/// What the machine has, or what the process's control group allows if that is less.
[[nodiscard]] std::size_t usable_memory();

/// The pool of all the aggregations in this process. Its limit starts at 40% of `usable_memory`.
[[nodiscard]] aggregate::memory_pool& aggregation_memory();

}  // namespace troupe
