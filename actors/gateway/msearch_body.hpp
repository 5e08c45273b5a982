#pragma once

#include <string_view>
#include <vector>

#include "actors/search/search_service.hpp"

namespace troupe {

/// Reads the lines of an `_msearch`, a header and a body for each search. `defaults` gives what a
/// header leaves out, and `common` what goes with each body. Throws a 400 if any line is invalid.
[[nodiscard]] std::vector<search_call> parse_msearch_body(std::string_view lines,
                                                          const search_call& defaults,
                                                          search_text common);

}  // namespace troupe
