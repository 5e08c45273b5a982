#pragma once

#include <span>
#include <string>
#include <string_view>

namespace troupe {

/// ` did you mean [name]?` for the first of `names` that `typed` is one wrong, missing or added
/// letter away from. Empty if there is none.
[[nodiscard]] std::string did_you_mean(std::string_view typed,
                                       std::span<const std::string_view> names);

}  // namespace troupe
