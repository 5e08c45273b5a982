#pragma once

#include <cstddef>
#include <string>

#include "engine/base/json.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {

class word_folder;

/// The reply to the body of an `_analyze`. `fields` is null if the request names no index. Throws a
/// 400 if the body is invalid, or its text has more than `max_tokens` tokens.
[[nodiscard]] std::string answer_analyze_request(const json_value& body, const mapping* fields,
                                                 const word_folder& files, std::size_t max_tokens);

}  // namespace troupe
