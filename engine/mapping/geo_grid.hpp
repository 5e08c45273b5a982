#pragma once

#include <cstdint>

#include "engine/mapping/geo_point.hpp"

// A point is kept as its cell in a grid of 2^32 by 2^32. Its key interleaves the bits of the cell's
// column and row, so the keys that share their first bits fill a box, as a geohash's do.
namespace troupe {

/// A cell's sides, in degrees.
inline constexpr double grid_lat_step = 180 / 0x1p32;
inline constexpr double grid_lon_step = 360 / 0x1p32;

/// Counted in cells from the equator and from Greenwich.
struct grid_point {
  [[nodiscard]] geo_point in_degrees() const noexcept {
    return {lat * grid_lat_step, lon * grid_lon_step};
  }

  std::int32_t lat;
  std::int32_t lon;
};

/// Both corners are included.
struct grid_box {
  [[nodiscard]] geo_box in_degrees() const noexcept {
    return {.top = max.lat * grid_lat_step,
            .bottom = min.lat * grid_lat_step,
            .left = min.lon * grid_lon_step,
            .right = max.lon * grid_lon_step};
  }

  grid_point min;
  grid_point max;
};

/// Bits 0, 2, 4 and so on, side by side.
[[nodiscard]] constexpr std::uint32_t even_bits(std::uint64_t bits) noexcept {
  bits &= 0x5555'5555'5555'5555;
  bits = (bits | bits >> 1) & 0x3333'3333'3333'3333;
  bits = (bits | bits >> 2) & 0x0F0F'0F0F'0F0F'0F0F;
  bits = (bits | bits >> 4) & 0x00FF'00FF'00FF'00FF;
  bits = (bits | bits >> 8) & 0x0000'FFFF'0000'FFFF;
  return static_cast<std::uint32_t>(bits | bits >> 16);
}

/// The longitude's sign is the key's, and the latitude's is flipped, so that both ascend with it.
[[nodiscard]] constexpr grid_point cell_of_key(std::int64_t key) noexcept {
  const auto bits = static_cast<std::uint64_t>(key);
  return {static_cast<std::int32_t>(even_bits(bits) ^ 1U << 31),
          static_cast<std::int32_t>(even_bits(bits >> 1))};
}

/// The cell that holds a valid point.
[[nodiscard]] grid_point cell_of(geo_point point) noexcept;

/// A box around the keys from `min` to `max`.
[[nodiscard]] grid_box box_around(std::int64_t min, std::int64_t max) noexcept;
/// The first key of the second half of that box. Needs `min < max`.
[[nodiscard]] std::int64_t second_half(std::int64_t min, std::int64_t max) noexcept;

}  // namespace troupe
