#pragma once

#include <cstdint>
#include <string_view>

#include "engine/base/date_format.hpp"

namespace troupe {

/// Reads a date, `now-1d/d` or `2024-01-31||+1M`. With `round_up`, rounding gives the unit's last
/// millisecond. Throws `errors::parse`.
[[nodiscard]] std::int64_t parse_date_math(std::string_view text, const date_format& format,
                                           std::int64_t now, const date_defaults& defaults = {});
/// The same, with the digits below a millisecond. Rounding drops them.
[[nodiscard]] precise_instant parse_precise_date_math(std::string_view text,
                                                      const date_format& format, std::int64_t now,
                                                      const date_defaults& defaults = {});

}  // namespace troupe
