#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/base/error.hpp"
#include "engine/mapping/geo_grid.hpp"
#include "engine/mapping/geo_point.hpp"
#include "engine/mapping/number_key.hpp"

// A geohash spells the first bits of a point's key, five to a character.
namespace troupe {
namespace {

constexpr std::string_view alphabet = "0123456789bcdefghjkmnpqrstuvwxyz";
constexpr std::size_t bits_per_character = 5;

constexpr std::size_t shift_of(std::size_t place) noexcept {
  return 64 - (place + 1) * bits_per_character;
}

}  // namespace

bool is_geohash(std::string_view text) noexcept {
  return !text.empty() && text.find_first_not_of(alphabet) == std::string_view::npos;
}

std::string geohash_of(geo_point point, std::size_t length) {
  const std::uint64_t bits = unsigned_of_key(geo_key(point));
  std::string geohash;
  for (std::size_t place = 0; place < length; ++place)
    geohash += alphabet[(bits >> shift_of(place)) % alphabet.size()];
  return geohash;
}

geo_box box_of_geohash(std::string_view geohash) {
  if (geohash.empty())
    throw error{errors::parse, "empty geohash"};
  const std::size_t length = std::min(geohash.size(), max_geohash_length);
  std::uint64_t bits = 0;
  for (std::size_t place = 0; place < length; ++place) {
    const std::size_t digit = alphabet.find(geohash[place]);
    if (digit == std::string_view::npos)
      throw error{errors::parse, "unsupported symbol [{}] in geohash [{}]", geohash[place],
                  geohash.substr(0, 256)};
    bits |= std::uint64_t{digit} << shift_of(place);
  }
  const std::uint64_t rest = (std::uint64_t{1} << shift_of(length - 1)) - 1;
  geo_box box = box_around(unsigned_key(bits), unsigned_key(bits | rest)).in_degrees();
  box.top += grid_lat_step;
  box.right += grid_lon_step;
  return box;
}

std::vector<std::string> neighbours_of_geohash(std::string_view geohash) {
  const geo_box box = box_of_geohash(geohash);
  std::vector<std::string> neighbours;
  for (const int north : {1, 0, -1}) {
    for (const int east : {-1, 0, 1}) {
      const geo_point middle{box.bottom + (north + 0.5) * (box.top - box.bottom),
                             box.left + (east + 0.5) * (box.right - box.left)};
      if ((north != 0 || east != 0) && is_latitude(middle.lat))
        neighbours.push_back(
            geohash_of(normalized(middle), std::min(geohash.size(), max_geohash_length)));
    }
  }
  return neighbours;
}

std::size_t geohash_length_for(double meters) noexcept {
  // As in Elasticsearch, a cell's size is its width at the equator plus about half of that.
  constexpr double world_size = std::numbers::pi * (2 * 6'378'137 + 6'356'752.314245);
  const auto size_at = [](std::size_t length) {
    return std::ldexp(world_size, -static_cast<int>((length * bits_per_character + 1) / 2));
  };
  std::size_t length = 1;
  while (length < max_geohash_length && size_at(length) > meters)
    ++length;
  return length;
}

}  // namespace troupe
