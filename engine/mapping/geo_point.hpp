#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Points on the Earth: how users spell them, the keys that columns hold, and distances. Each
// function that parses throws a 400.
namespace troupe {

class json_value;

/// In degrees.
struct geo_point {
  double lat = 0;
  double lon = 0;

  bool operator==(const geo_point&) const = default;
};

/// Crosses the date line if `left` is greater than `right`.
struct geo_box {
  double top = 0;
  double bottom = 0;
  double left = 0;
  double right = 0;
};

/// Reads `{"lat":…,"lon":…}`, `{"geohash":…}`, a GeoJSON point, `[lon, lat]`, or any spelling that
/// `parse_geo_text` takes. The result may be out of range: see `require_valid` and `normalized`.
[[nodiscard]] geo_point parse_geo_point(const json_value& value, bool ignore_z = true);
/// Reads `lat,lon`, `POINT (lon lat)` or a geohash, which stands for its bottom left corner.
[[nodiscard]] geo_point parse_geo_text(std::string_view text, bool ignore_z = true);
/// False for an array of points, or an empty one.
[[nodiscard]] bool is_one_point(const json_value& value) noexcept;

[[nodiscard]] constexpr bool is_latitude(double degrees) noexcept {
  return degrees >= -90 && degrees <= 90;
}
[[nodiscard]] constexpr bool is_longitude(double degrees) noexcept {
  return degrees >= -180 && degrees <= 180;
}
/// Throws the error for a document whose `field` has a point that is out of range.
void require_valid(geo_point point, std::string_view field);
/// The same place, in range. Throws a 400 if a coordinate is not finite.
[[nodiscard]] geo_point normalized(geo_point point);

/// Rounds a valid point down to Lucene's grid of 2^32 by 2^32, and numbers the grid along a Z-order
/// curve, so that near points mostly have near keys.
[[nodiscard]] std::int64_t geo_key(geo_point point) noexcept;
[[nodiscard]] geo_point point_of_key(std::int64_t key) noexcept;

inline constexpr std::size_t max_geohash_length = 12;

[[nodiscard]] bool is_geohash(std::string_view text) noexcept;
/// `length` is at most `max_geohash_length`.
[[nodiscard]] std::string geohash_of(geo_point point, std::size_t length = max_geohash_length);
[[nodiscard]] geo_box box_of_geohash(std::string_view geohash);
/// The cells of the same size around it: eight, or five at a pole.
[[nodiscard]] std::vector<std::string> neighbours_of_geohash(std::string_view geohash);
/// The length of the shortest geohash whose cell is no larger than `meters`.
[[nodiscard]] std::size_t geohash_length_for(double meters) noexcept;

inline constexpr double earth_radius_meters = 6'371'008.7714;

/// In meters, along a great circle.
[[nodiscard]] double arc_distance(geo_point from, geo_point to) noexcept;
/// In meters, as if the Earth were flat between them.
[[nodiscard]] double plane_distance(geo_point from, geo_point to) noexcept;

/// How many meters a unit such as `km` or `miles` has.
[[nodiscard]] double parse_distance_unit(std::string_view name);
/// Reads `12km` as meters. A bare number counts units of `default_unit` meters.
[[nodiscard]] double parse_distance(std::string_view text, double default_unit = 1);

}  // namespace troupe
