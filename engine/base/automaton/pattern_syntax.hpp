#pragma once

#include <string_view>

#include "engine/base/automaton.hpp"
#include "engine/base/automaton/expression_pool.hpp"

namespace troupe {

/// Throws `errors::illegal_argument` for bad syntax.
[[nodiscard]] expression_pool::id parse_regexp(std::string_view pattern,
                                               const automaton_options& options,
                                               expression_pool& pool);

[[nodiscard]] expression_pool::id parse_wildcard(std::string_view pattern,
                                                 const automaton_options& options,
                                                 expression_pool& pool);

}  // namespace troupe
