#pragma once

#include <cstdint>

// Options that the geo queries and the sort by distance share. Each function throws a 400.
namespace troupe {

class json_value;

/// `validation_method`: what becomes of a point that is out of range.
enum class geo_validation : std::uint8_t { strict, ignore_malformed, coerce };

[[nodiscard]] geo_validation read_geo_validation(const json_value& option);

/// `distance_type`: true for `plane`, false for `arc`.
[[nodiscard]] bool read_is_plane(const json_value& option);

}  // namespace troupe
