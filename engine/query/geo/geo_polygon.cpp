#include "engine/query/geo/geo_polygon.hpp"

#include <algorithm>
#include <utility>

namespace troupe {
namespace {

constexpr std::size_t most_bands = 64;

/// Positive if `point` is to the left of the line from `from` to `to`, and zero if it is on it.
double side_of(geo_point from, geo_point to, geo_point point) noexcept {
  return (to.lon - from.lon) * (point.lat - from.lat) -
         (point.lon - from.lon) * (to.lat - from.lat);
}

bool may_touch(geo_point from, geo_point to, const geo_box& box) noexcept {
  return std::max(from.lat, to.lat) >= box.bottom && std::min(from.lat, to.lat) <= box.top &&
         std::max(from.lon, to.lon) >= box.left && std::min(from.lon, to.lon) <= box.right;
}

geo_box box_of(geo_point point) noexcept {
  return {.top = point.lat, .bottom = point.lat, .left = point.lon, .right = point.lon};
}

}  // namespace

geo_polygon::geo_polygon(std::vector<geo_point> corners)
    : corners_(std::move(corners)),
      bounds_(box_of(corners_.front())),
      bands_(std::min(corners_.size() / 4 + 1, most_bands)) {
  for (const geo_point corner : corners_)
    bounds_ = {std::max(bounds_.top, corner.lat), std::min(bounds_.bottom, corner.lat),
               std::min(bounds_.left, corner.lon), std::max(bounds_.right, corner.lon)};
  for (std::uint32_t edge = 0; edge + 1 < corners_.size(); ++edge) {
    const auto [bottom, top] = std::minmax(corners_[edge].lat, corners_[edge + 1].lat);
    for (std::size_t band = band_of(bottom); band <= band_of(top); ++band)
      bands_[band].push_back(edge);
  }
}

std::size_t geo_polygon::edges_per_test() const noexcept {
  std::size_t edges = 0;
  for (const std::vector<std::uint32_t>& band : bands_)
    edges += band.size();
  return edges / bands_.size();
}

std::size_t geo_polygon::band_of(double lat) const noexcept {
  if (lat <= bounds_.bottom)
    return 0;
  const auto count = static_cast<double>(bands_.size());
  return static_cast<std::size_t>(
      std::min((lat - bounds_.bottom) / (bounds_.top - bounds_.bottom) * count, count - 1));
}

bool geo_polygon::contains(geo_point point) const noexcept {
  bool inside = false;
  for (const std::uint32_t edge : bands_[band_of(point.lat)]) {
    const geo_point from = corners_[edge];
    const geo_point to = corners_[edge + 1];
    const double side = side_of(from, to, point);
    if (side == 0 && may_touch(from, to, box_of(point)))
      return true;
    // Whether the edge crosses the ray that goes east from the point.
    const bool rises = to.lat > point.lat;
    if (rises != (from.lat > point.lat) && rises == (side > 0))
      inside = !inside;
  }
  return inside;
}

bool geo_polygon::has_edge_in(const geo_box& box) const noexcept {
  for (std::size_t edge = 0; edge + 1 < corners_.size(); ++edge) {
    const geo_point from = corners_[edge];
    const geo_point to = corners_[edge + 1];
    if (!may_touch(from, to, box))
      continue;
    const auto [least, greatest] = std::minmax(
        {side_of(from, to, {box.top, box.left}), side_of(from, to, {box.top, box.right}),
         side_of(from, to, {box.bottom, box.left}), side_of(from, to, {box.bottom, box.right})});
    if (least <= 0 && greatest >= 0)
      return true;
  }
  return false;
}

}  // namespace troupe
