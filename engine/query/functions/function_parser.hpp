#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "engine/query/functions/score_functions.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {

/// Reads a member such as `"gauss":{…}`. Without a mapping, only checks what it can. Throws a 400.
[[nodiscard]] function_definition read_function(const query_reader& reader, const json_value& body);

/// The place among `names` of the option's value, in any case. Throws a 400 if it is not there.
[[nodiscard]] std::size_t read_choice(const json_value& option,
                                      std::span<const std::string_view> names);

}  // namespace troupe
