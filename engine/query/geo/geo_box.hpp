#pragma once

#include "engine/mapping/geo_point.hpp"

// Boxes as `geo_bounding_box` and the `bounds` of grids spell them. Each function throws a 400.
namespace troupe {

/// Reads corners, sides or `wkt`. A side that was left out is NaN.
[[nodiscard]] geo_box read_geo_box(const json_value& given);
/// Refuses a box that lacks a side, has no area or is upside down.
void check_geo_box(const geo_box& box);

}  // namespace troupe
