#include "engine/mapping/geo_grid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "engine/mapping/number_key.hpp"

namespace troupe {
namespace {

constexpr std::uint64_t at_even_bits(std::uint32_t number) noexcept {
  std::uint64_t bits = number;
  bits = (bits | bits << 16) & 0x0000'FFFF'0000'FFFF;
  bits = (bits | bits << 8) & 0x00FF'00FF'00FF'00FF;
  bits = (bits | bits << 4) & 0x0F0F'0F0F'0F0F'0F0F;
  bits = (bits | bits << 2) & 0x3333'3333'3333'3333;
  return (bits | bits << 1) & 0x5555'5555'5555'5555;
}

/// The north pole and the date line belong to the last cells.
std::int32_t cell_number(double degrees, double step) noexcept {
  constexpr double last = std::numeric_limits<std::int32_t>::max();
  return static_cast<std::int32_t>(std::min(std::floor(degrees / step), last));
}

/// The bits from the highest in which two keys differ, downward.
std::uint64_t unshared_bits(std::int64_t min, std::int64_t max) noexcept {
  return min == max ? 0
                    : ~std::uint64_t{0} >> std::countl_zero(static_cast<std::uint64_t>(min ^ max));
}

}  // namespace

grid_point cell_of(geo_point point) noexcept {
  return {cell_number(point.lat, grid_lat_step), cell_number(point.lon, grid_lon_step)};
}

std::int64_t geo_key(geo_point point) noexcept {
  const grid_point cell = cell_of(point);
  return static_cast<std::int64_t>(at_even_bits(static_cast<std::uint32_t>(cell.lon)) << 1 |
                                   at_even_bits(static_cast<std::uint32_t>(cell.lat) ^ 1U << 31));
}

geo_point point_of_key(std::int64_t key) noexcept {
  return cell_of_key(key).in_degrees();
}

grid_box box_around(std::int64_t min, std::int64_t max) noexcept {
  const std::uint64_t unshared = unshared_bits(min, max);
  return {cell_of_key(unsigned_key(unsigned_of_key(min) & ~unshared)),
          cell_of_key(unsigned_key(unsigned_of_key(min) | unshared))};
}

std::int64_t second_half(std::int64_t min, std::int64_t max) noexcept {
  return unsigned_key(unsigned_of_key(max) & ~(unshared_bits(min, max) >> 1));
}

}  // namespace troupe
