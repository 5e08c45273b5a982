#pragma once

#include <string_view>
#include <vector>

namespace troupe {

class json_value;

/// The scalars other than null at a dotted path of a source, in the order written. Arrays are
/// looked into, and names with dots count as paths.
[[nodiscard]] std::vector<const json_value*> scalars_at(const json_value& source,
                                                        std::string_view path);

}  // namespace troupe
