#pragma once

#include <string>

#include "actors/runtime/node_context.hpp"

namespace troupe {

/// In a list of names with commas, replaces each one like `<logs-{now/d}>` by what it stands for at
/// this time. Throws a 400 if one is malformed, and then leaves `names` as it was.
void resolve_dated_names(std::string& names, const node_context& context);

}  // namespace troupe
