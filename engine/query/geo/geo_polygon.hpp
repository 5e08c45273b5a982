#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/mapping/geo_point.hpp"

namespace troupe {

/// A polygon whose edges are straight on a map of latitude against longitude. Its edges belong to
/// it. Where it crosses itself, what it encloses an odd number of times is inside.
class geo_polygon {
public:
  /// The last corner repeats the first.
  explicit geo_polygon(std::vector<geo_point> corners);

  [[nodiscard]] const std::vector<geo_point>& corners() const noexcept { return corners_; }
  [[nodiscard]] const geo_box& bounds() const noexcept { return bounds_; }
  /// How many edges `contains` looks at, on average.
  [[nodiscard]] std::size_t edges_per_test() const noexcept;

  [[nodiscard]] bool contains(geo_point point) const noexcept;
  [[nodiscard]] bool has_edge_in(const geo_box& box) const noexcept;

private:
  [[nodiscard]] std::size_t band_of(double lat) const noexcept;

  std::vector<geo_point> corners_;
  geo_box bounds_;
  /// For each of some equal bands of latitude, the first corners of the edges that reach into it.
  std::vector<std::vector<std::uint32_t>> bands_;
};

}  // namespace troupe
