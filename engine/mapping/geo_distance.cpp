#include "engine/mapping/geo_distance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/mapping/geo_grid.hpp"

namespace troupe {
namespace {

/// More than rounding can add to a versine or take from it.
constexpr double versine_slack = 1e-14;

/// One box around a range of keys can be far larger than the range, so it is halved this often.
constexpr int halvings = 2;

double cos_of(double degrees) noexcept {
  return std::cos(degrees * radians_per_degree);
}

double meters_of(double versine) noexcept {
  return 2 * earth_radius_meters * std::asin(std::min(1.0, std::sqrt(std::max(versine, 0.0) / 2)));
}

double gap(double degrees, double from, double to) noexcept {
  return std::max({from - degrees, degrees - to, 0.0});
}

/// The same, going either way round the Earth.
double gap_around(double lon, const geo_box& box) noexcept {
  return std::min({gap(lon, box.left, box.right), gap(lon - 360, box.left, box.right),
                   gap(lon + 360, box.left, box.right)});
}

double narrowest_parallel(double bottom, double top) noexcept {
  return cos_of(std::max(std::abs(bottom), std::abs(top)));
}

template <class Measure>
double least_in_boxes(std::int64_t min, std::int64_t max, int depth, const Measure& measure) {
  if (depth == 0 || min == max)
    return measure(box_around(min, max).in_degrees());
  const std::int64_t middle = second_half(min, max);
  return std::min(least_in_boxes(min, middle - 1, depth - 1, measure),
                  least_in_boxes(middle, max, depth - 1, measure));
}

}  // namespace

arc_origin::arc_origin(geo_point point) noexcept : point_(point), cos_lat_(cos_of(point.lat)) {}

double arc_origin::versine_to(geo_point other) const noexcept {
  // In the order of Lucene's operations, which decides how short arcs are rounded.
  const double along =
      1 - std::cos(point_.lat * radians_per_degree - other.lat * radians_per_degree);
  const double across = 1 - cos_of(point_.lon - other.lon);
  const double versine = along + cos_lat_ * cos_of(other.lat) * across;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(versine) & ~std::uint64_t{7});
}

double arc_origin::meters_to(geo_point other) const noexcept {
  return meters_of(versine_to(other));
}

arc_origin::versine_bounds arc_origin::versines_to(const geo_box& box) const noexcept {
  const auto versine = [this](double along, double across, double parallel) {
    return 1 - cos_of(along) + cos_lat_ * parallel * (1 - cos_of(across));
  };
  const double opposite = point_.lon + (point_.lon > 0 ? -180 : 180);
  return {versine(gap(point_.lat, box.bottom, box.top), gap_around(point_.lon, box),
                  narrowest_parallel(box.bottom, box.top)) -
              versine_slack,
          versine(std::max(point_.lat - box.bottom, box.top - point_.lat),
                  180 - gap_around(opposite, box), widest_parallel(box)) +
              versine_slack};
}

double arc_origin::least_meters_to(std::int64_t min, std::int64_t max) const noexcept {
  if (!is_latitude(point_.lat) || !is_longitude(point_.lon))
    return 0;
  return meters_of(least_in_boxes(min, max, halvings,
                                  [this](const geo_box& box) { return versines_to(box).least; }));
}

double arc_origin::least_plane_meters_to(std::int64_t min, std::int64_t max) const noexcept {
  if (!is_latitude(point_.lat))
    return 0;
  const double degrees = least_in_boxes(min, max, halvings, [this](const geo_box& box) {
    const double parallel =
        narrowest_parallel((point_.lat + box.bottom) / 2, (point_.lat + box.top) / 2);
    return std::hypot(gap(point_.lat, box.bottom, box.top),
                      gap(point_.lon, box.left, box.right) * parallel);
  });
  return degrees * radians_per_degree * earth_radius_meters * (1 - 1e-9);
}

double versine_of_arc(double meters) noexcept {
  const double angle = meters / earth_radius_meters;
  return angle >= std::numbers::pi ? 2 + 2 * versine_slack : 2 * std::pow(std::sin(angle / 2), 2);
}

double widest_parallel(const geo_box& box) noexcept {
  return cos_of(gap(0, box.bottom, box.top));
}

double arc_distance(geo_point from, geo_point to) noexcept {
  return arc_origin{from}.meters_to(to);
}

double plane_distance(geo_point from, geo_point to) noexcept {
  const double east = (to.lon - from.lon) * radians_per_degree * cos_of((to.lat + from.lat) / 2);
  const double north = (to.lat - from.lat) * radians_per_degree;
  return std::sqrt(east * east + north * north) * earth_radius_meters;
}

}  // namespace troupe
