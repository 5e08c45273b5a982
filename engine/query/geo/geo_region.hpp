#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "engine/mapping/geo_distance.hpp"
#include "engine/mapping/geo_grid.hpp"
#include "engine/query/geo/geo_polygon.hpp"

namespace troupe {

/// A box, a circle or a polygon, as a set of the keys of points. All that it is made from must be
/// valid. Immutable.
struct geo_region {
public:
  enum class cover : std::uint8_t { none, some, all };

  /// Takes the cells whose bottom left corner is in the box.
  explicit geo_region(const geo_box& box) noexcept;
  geo_region(geo_point center, double meters) noexcept;
  explicit geo_region(geo_polygon polygon) noexcept;

  [[nodiscard]] bool contains(std::int64_t key) const noexcept {
    const grid_point cell = cell_of_key(key);
    return frame_.contains(cell) && shape_contains(cell);
  }
  /// How many of the keys from `min` to `max` it holds. `some` is also the answer in doubt.
  [[nodiscard]] cover cover_of(std::int64_t min, std::int64_t max) const noexcept;
  /// The same for a box around the region, which is quick to tell.
  [[nodiscard]] cover rough_cover_of(std::int64_t min, std::int64_t max) const noexcept;

  /// About how many nanoseconds `contains` takes near the region.
  [[nodiscard]] std::uint64_t cost() const noexcept;
  [[nodiscard]] std::string description() const;

private:
  /// The cells of a box. Wide enough to begin after the last cell, and so be empty.
  struct frame {
    explicit frame(const geo_box& box) noexcept;

    [[nodiscard]] bool contains(grid_point cell) const noexcept {
      const bool east = cell.lon >= left;
      const bool west = cell.lon <= right;
      return cell.lat >= bottom && cell.lat <= top && (wraps ? east || west : east && west);
    }
    [[nodiscard]] cover cover_of(const grid_box& box) const noexcept;

    std::int64_t top;
    std::int64_t bottom;
    std::int64_t left;
    std::int64_t right;
    bool wraps;
  };

  struct circle {
    arc_origin center;
    double meters;
    double versine;
    /// No degree of longitude between the center and a point of the frame counts for more.
    double squared_lon_scale;
  };

  [[nodiscard]] bool shape_contains(grid_point cell) const noexcept;
  [[nodiscard]] cover cover_of(const grid_box& box) const noexcept;

  frame frame_;
  /// Nothing if the frame is the region.
  std::variant<std::monostate, circle, geo_polygon> shape_;
};

}  // namespace troupe
