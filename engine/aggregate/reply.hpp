#pragma once

#include <span>
#include <string>

#include "engine/aggregate/finished.hpp"

namespace troupe::aggregate {

/// The JSON object that holds `results`. With `typed_keys`, each name has its type before it.
[[nodiscard]] std::string write_reply(std::span<const finished> results, bool typed_keys);

}  // namespace troupe::aggregate
