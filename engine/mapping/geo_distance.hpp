#pragma once

#include <cstdint>
#include <numbers>

#include "engine/mapping/geo_point.hpp"

namespace troupe {

inline constexpr double radians_per_degree = std::numbers::pi / 180;

/// Measures arcs from one point to many. An arc's versine, one less the cosine of its angle, grows
/// with its length and is cheaper to find.
class arc_origin {
public:
  struct versine_bounds {
    double least;
    double greatest;
  };

  explicit arc_origin(geo_point point) noexcept;

  [[nodiscard]] geo_point point() const noexcept { return point_; }
  [[nodiscard]] double versine_to(geo_point other) const noexcept;
  [[nodiscard]] double meters_to(geo_point other) const noexcept;

  // These hold for every point in a box, or with a key from `min` to `max`.

  /// The box must not cross the date line, and the origin must be valid.
  [[nodiscard]] versine_bounds versines_to(const geo_box& box) const noexcept;
  [[nodiscard]] double least_meters_to(std::int64_t min, std::int64_t max) const noexcept;
  [[nodiscard]] double least_plane_meters_to(std::int64_t min, std::int64_t max) const noexcept;

private:
  geo_point point_;
  double cos_lat_;
};

[[nodiscard]] double versine_of_arc(double meters) noexcept;

/// The greatest cosine of any latitude of the box.
[[nodiscard]] double widest_parallel(const geo_box& box) noexcept;

}  // namespace troupe
