#pragma once

#include <string>
#include <string_view>

namespace troupe {

/// What a `filter_path` parameter leaves of a JSON object. Paths have commas between them and dots
/// within; `*` stands for any part of a name, `**` for any run of names, and `-` excludes.
[[nodiscard]] std::string apply_filter_path(std::string_view json, std::string_view paths);

}  // namespace troupe
