#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/mapping/geo_point.hpp"

namespace troupe::aggregate {

/// Divides the Earth into geohashes or map tiles of one size. Their numbers order as
/// Elasticsearch's do.
class cell_grid {
public:
  enum class scheme : std::uint8_t { geohash, tile };

  explicit cell_grid(scheme cells) noexcept
      : scheme_(cells), precision_(cells == scheme::geohash ? 5 : 7) {}

  /// False unless the option is `precision` or `bounds`. Throws a 400.
  [[nodiscard]] bool read(const json_value& option);

  /// The cell of a point's key. Nothing if that cell lies outside the bounds.
  [[nodiscard]] std::optional<std::int64_t> cell_at(std::int64_t key) const noexcept;
  /// Such as `u17` or `8/131/84`.
  [[nodiscard]] std::string name_of(std::int64_t cell) const;
  /// The inverse of `name_of` for tiles. Throws a 400.
  [[nodiscard]] static std::int64_t parse_tile(std::string_view name);

private:
  [[nodiscard]] bool overlaps_bounds(const geo_box& cell) const noexcept;

  scheme scheme_;
  int precision_;
  std::optional<geo_box> bounds_;
};

}  // namespace troupe::aggregate
