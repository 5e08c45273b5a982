#pragma once

#include <string>
#include <vector>

#include "engine/analysis/stage_definition.hpp"
#include "engine/analysis/stages.hpp"

namespace troupe {

[[nodiscard]] char_filter make_html_strip_filter(const stage_definition& definition);
[[nodiscard]] char_filter make_mapping_filter(const stage_definition& definition);
[[nodiscard]] char_filter make_pattern_char_filter(const stage_definition& definition);

/// From rules such as `ph => f`.
[[nodiscard]] char_filter mapping_filter(const std::vector<std::string>& lines);

}  // namespace troupe
