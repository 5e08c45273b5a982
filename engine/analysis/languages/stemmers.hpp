#pragma once

#include <string_view>

#include "engine/analysis/stage_definition.hpp"
#include "engine/analysis/stages.hpp"

namespace troupe {

/// By one of Elasticsearch's names, such as `light_french`. Any name of Snowball's also does.
[[nodiscard]] token_filter stemmer_filter(std::string_view language);
/// By Snowball's name, in lower case.
[[nodiscard]] token_filter snowball_filter(std::string_view language);

[[nodiscard]] token_filter make_stemmer_filter(const stage_definition& definition);
[[nodiscard]] token_filter make_snowball_filter(const stage_definition& definition);

}  // namespace troupe
