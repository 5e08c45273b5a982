#include "engine/aggregate/keys/cell_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/geo_distance.hpp"
#include "engine/mapping/geo_grid.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/query/geo/geo_box.hpp"

namespace troupe::aggregate {
namespace {

/// A tile's number is its zoom, column and row, the last two in this many bits each.
constexpr int max_zoom = 29;

std::int64_t tile_number(std::int64_t zoom, std::int64_t column, std::int64_t row) noexcept {
  return zoom << 2 * max_zoom | column << max_zoom | row;
}

/// The latitude of the northern edge of a row of the Web Mercator map.
double top_of_tile_row(double row, double tiles) noexcept {
  return std::atan(std::sinh(std::numbers::pi * (1 - 2 * row / tiles))) / radians_per_degree;
}

int read_geohash_precision(const json_value& option) {
  std::int64_t length = 0;
  if (option.is(json_kind::number)) {
    length = option.as_integer();
  } else if (!absl::SimpleAtoi(std::string{option.as_text()}, &length)) {
    const double meters = parse_distance(option.text());
    // The size of a cell of the longest geohash.
    if (meters > 0 && meters < 0.056)
      throw error{errors::illegal_argument, "precision too high [{}]", option.text()};
    return static_cast<int>(geohash_length_for(meters));
  }
  if (length < 1 || length > std::int64_t{max_geohash_length})
    throw error{errors::illegal_argument,
                "Invalid geohash aggregation precision of {}. Must be between 1 and 12.", length};
  return static_cast<int>(length);
}

int checked_zoom(std::int64_t zoom) {
  if (zoom < 0 || zoom > max_zoom)
    throw error{errors::illegal_argument,
                "Invalid geotile_grid precision of {}. Must be between 0 and 29.", zoom};
  return static_cast<int>(zoom);
}

}  // namespace

bool cell_grid::read(const json_value& option) {
  if (option.key() == "precision") {
    precision_ = scheme_ == scheme::tile ? checked_zoom(option.as_integer())
                                         : read_geohash_precision(option);
    return true;
  }
  if (option.key() != "bounds")
    return false;
  bounds_ = read_geo_box(option);
  check_geo_box(*bounds_);
  return true;
}

bool cell_grid::overlaps_bounds(const geo_box& cell) const noexcept {
  const bool is_east = cell.right > bounds_->left;
  const bool is_west = cell.left < bounds_->right;
  return cell.top > bounds_->bottom && cell.bottom < bounds_->top &&
         (bounds_->left > bounds_->right ? is_east || is_west : is_east && is_west);
}

std::optional<std::int64_t> cell_grid::cell_at(std::int64_t key) const noexcept {
  if (scheme_ == scheme::geohash) {
    const int dropped = 64 - 5 * precision_;
    const std::uint64_t hash = unsigned_of_key(key) >> dropped;
    if (bounds_) {
      const std::int64_t first = unsigned_key(hash << dropped);
      geo_box box = box_around(first, first | ((std::int64_t{1} << dropped) - 1)).in_degrees();
      box.top += grid_lat_step;
      box.right += grid_lon_step;
      if (!overlaps_bounds(box))
        return std::nullopt;
    }
    return static_cast<std::int64_t>(hash << 4);
  }
  const geo_point point = cell_of_key(key).in_degrees();
  const auto tiles = static_cast<double>(1 << precision_);
  const auto tile_at = [&](double share) {
    return std::clamp(std::floor(share * tiles), 0.0, tiles - 1);
  };
  const double sine = std::sin(point.lat * radians_per_degree);
  const double column = tile_at((point.lon + 180) / 360);
  const double row = tile_at(0.5 - std::log((1 + sine) / (1 - sine)) / (4 * std::numbers::pi));
  if (bounds_ && !overlaps_bounds({.top = top_of_tile_row(row, tiles),
                                   .bottom = top_of_tile_row(row + 1, tiles),
                                   .left = column / tiles * 360 - 180,
                                   .right = (column + 1) / tiles * 360 - 180}))
    return std::nullopt;
  return tile_number(precision_, static_cast<std::int64_t>(column), static_cast<std::int64_t>(row));
}

std::string cell_grid::name_of(std::int64_t cell) const {
  if (scheme_ == scheme::geohash) {
    const std::uint64_t bits = static_cast<std::uint64_t>(cell) << (60 - 5 * precision_);
    return geohash_of(point_of_key(unsigned_key(bits)), static_cast<std::size_t>(precision_));
  }
  constexpr std::int64_t mask = (1 << max_zoom) - 1;
  return fmt::format("{}/{}/{}", cell >> 2 * max_zoom, cell >> max_zoom & mask, cell & mask);
}

std::int64_t cell_grid::parse_tile(std::string_view name) {
  const std::vector<std::string> parts = absl::StrSplit(std::string{name}, absl::MaxSplits('/', 2));
  std::int64_t zoom = 0;
  std::int64_t column = 0;
  std::int64_t row = 0;
  if (parts.size() != 3 || !absl::SimpleAtoi(parts[0], &zoom) ||
      !absl::SimpleAtoi(parts[1], &column) || !absl::SimpleAtoi(parts[2], &row))
    throw error{errors::illegal_argument,
                "Invalid geotile_grid hash string of {}. Must be three integers in a form "
                "\"zoom/x/y\".",
                name};
  if (std::min(column, row) < 0 || std::max(column, row) >= 1 << checked_zoom(zoom))
    throw error{errors::illegal_argument, "Zoom/X/Y combination is not valid: {}", name};
  return tile_number(zoom, column, row);
}

}  // namespace troupe::aggregate
