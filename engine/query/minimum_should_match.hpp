#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace troupe {

/// How many of `optional` clauses must match by a rule such as `2`, `-25%` or `2<-1 5<80%`. It may
/// be more than there are. Throws `errors::parsing` if any part of the rule is malformed.
[[nodiscard]] std::uint32_t minimum_should_match(std::string_view rule, std::size_t optional);

}  // namespace troupe
