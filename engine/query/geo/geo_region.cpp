#include "engine/query/geo/geo_region.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

using cover = geo_region::cover;

/// How often a range of keys is halved, at most, to tell how a region covers it.
constexpr int most_halvings = 6;

template <class Judge>
cover cover_by_halves(std::int64_t min, std::int64_t max, int halvings, const Judge& judge) {
  const cover whole = judge(box_around(min, max));
  if (whole != cover::some || halvings == 0 || min == max)
    return whole;
  const std::int64_t middle = second_half(min, max);
  const cover first = cover_by_halves(min, middle - 1, halvings - 1, judge);
  return first != cover::some && first == cover_by_halves(middle, max, halvings - 1, judge)
             ? first
             : cover::some;
}

geo_box box_around_circle(geo_point center, double meters) noexcept {
  constexpr double margin_meters = 1;  // For the rounding of distances.
  const double angle = (meters + margin_meters) / earth_radius_meters;
  const double top = center.lat + angle / radians_per_degree;
  const double bottom = center.lat - angle / radians_per_degree;
  if (top >= 90 || bottom <= -90)
    return {std::min(top, 90.0), std::max(bottom, -90.0), -180, 180};
  const double sine = std::sin(angle) / std::cos(center.lat * radians_per_degree);
  const double reach = std::asin(std::min(sine, 1.0)) / radians_per_degree;
  return {top, bottom, std::remainder(center.lon - reach, 360),
          std::remainder(center.lon + reach, 360)};
}

std::string spelled(geo_point point) {
  return fmt::format("{}, {}", java_spelling(point.lat), java_spelling(point.lon));
}

}  // namespace

geo_region::frame::frame(const geo_box& box) noexcept
    : top(cell_of({box.top, 0}).lat),
      bottom(static_cast<std::int64_t>(std::ceil(box.bottom / grid_lat_step))),
      left(static_cast<std::int64_t>(std::ceil(box.left / grid_lon_step))),
      right(cell_of({0, box.right}).lon),
      wraps(box.left > box.right) {}

cover geo_region::frame::cover_of(const grid_box& box) const noexcept {
  const auto either_or_both = [this](bool east, bool west) {
    return wraps ? east || west : east && west;
  };
  if (box.max.lat < bottom || box.min.lat > top ||
      !either_or_both(box.max.lon >= left, box.min.lon <= right))
    return cover::none;
  return box.min.lat >= bottom && box.max.lat <= top &&
                 either_or_both(box.min.lon >= left, box.max.lon <= right)
             ? cover::all
             : cover::some;
}

geo_region::geo_region(const geo_box& box) noexcept : frame_(box) {}

geo_region::geo_region(geo_point center, double meters) noexcept
    : frame_(box_around_circle(center, meters)),
      shape_(circle{arc_origin{center}, meters, versine_of_arc(meters),
                    std::cos(center.lat * radians_per_degree) *
                        widest_parallel(box_around_circle(center, meters))}) {}

geo_region::geo_region(geo_polygon polygon) noexcept
    : frame_(polygon.bounds()), shape_(std::move(polygon)) {}

bool geo_region::shape_contains(grid_point cell) const noexcept {
  const geo_point point = cell.in_degrees();
  if (const auto* round = std::get_if<circle>(&shape_)) {
    // A versine is at most half the angle's square, which admits most points without a cosine.
    const double north = (point.lat - round->center.point().lat) * radians_per_degree;
    const double east = (point.lon - round->center.point().lon) * radians_per_degree;
    const double at_most = (north * north + round->squared_lon_scale * east * east) / 2;
    return at_most + 1e-14 <= round->versine || round->center.versine_to(point) <= round->versine;
  }
  const auto* polygon = std::get_if<geo_polygon>(&shape_);
  return polygon == nullptr || polygon->contains(point);
}

cover geo_region::cover_of(const grid_box& box) const noexcept {
  const cover framed = frame_.cover_of(box);
  if (framed == cover::none || std::holds_alternative<std::monostate>(shape_))
    return framed;
  if (const auto* round = std::get_if<circle>(&shape_)) {
    const arc_origin::versine_bounds versines = round->center.versines_to(box.in_degrees());
    if (versines.least > round->versine)
      return cover::none;
    return versines.greatest <= round->versine ? cover::all : cover::some;
  }
  const auto& polygon = std::get<geo_polygon>(shape_);
  if (polygon.has_edge_in(box.in_degrees()))
    return cover::some;
  return polygon.contains(box.min.in_degrees()) ? cover::all : cover::none;
}

cover geo_region::cover_of(std::int64_t min, std::int64_t max) const noexcept {
  return cover_by_halves(min, max, most_halvings,
                         [this](const grid_box& box) { return cover_of(box); });
}

cover geo_region::rough_cover_of(std::int64_t min, std::int64_t max) const noexcept {
  return cover_by_halves(min, max, most_halvings,
                         [this](const grid_box& box) { return frame_.cover_of(box); });
}

std::uint64_t geo_region::cost() const noexcept {
  if (const auto* polygon = std::get_if<geo_polygon>(&shape_))
    return 10 + 3 * polygon->edges_per_test();
  return std::holds_alternative<circle>(shape_) ? 12 : 8;
}

std::string geo_region::description() const {
  if (const auto* round = std::get_if<circle>(&shape_))
    return fmt::format("{},{} +/- {} meters", java_spelling(round->center.point().lat),
                       java_spelling(round->center.point().lon), java_spelling(round->meters));
  if (const auto* polygon = std::get_if<geo_polygon>(&shape_)) {
    std::string corners = "Polygon";
    for (const geo_point corner : polygon->corners())
      corners += fmt::format("[{}] ", spelled(corner));
    return fmt::format("[{}]", corners);
  }
  const auto degrees = [](std::int64_t cells, double step) {
    return java_spelling(static_cast<double>(cells) * step);
  };
  return fmt::format("[{} TO {}],[{} TO {}]", degrees(frame_.bottom, grid_lat_step),
                     degrees(frame_.top, grid_lat_step), degrees(frame_.left, grid_lon_step),
                     degrees(frame_.right, grid_lon_step));
}

}  // namespace troupe
