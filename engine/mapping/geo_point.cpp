#include "engine/mapping/geo_point.hpp"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/split.hpp"
#include "engine/mapping/well_known_text.hpp"

namespace troupe {
namespace {

constexpr std::size_t longest_quotation = 256;

struct distance_unit {
  std::string_view name;
  double meters;
};

/// A name comes before any that it ends with.
constexpr auto distance_units = std::to_array<distance_unit>({{"in", 0.0254},
                                                              {"inch", 0.0254},
                                                              {"yd", 0.9144},
                                                              {"yards", 0.9144},
                                                              {"ft", 0.3048},
                                                              {"feet", 0.3048},
                                                              {"km", 1000},
                                                              {"kilometers", 1000},
                                                              {"NM", 1852},
                                                              {"nmi", 1852},
                                                              {"nauticalmiles", 1852},
                                                              {"mm", 0.001},
                                                              {"millimeters", 0.001},
                                                              {"cm", 0.01},
                                                              {"centimeters", 0.01},
                                                              {"mi", 1609.344},
                                                              {"miles", 1609.344},
                                                              {"m", 1},
                                                              {"meters", 1}});

double require_number(std::string_view text, std::string_view what) {
  if (const std::optional<double> number = read_coordinate(text))
    return *number;
  throw error{errors::parse, "{} must be a number", what};
}

double require_number(const json_value& value, std::string_view what) {
  return require_number(value.is_scalar() ? value.text() : std::string_view{}, what);
}

void check_altitude(double z, bool ignore_z) {
  if (!ignore_z)
    throw error{errors::parse,
                "Exception parsing coordinates: found Z value [{}] but [ignore_z_value] parameter "
                "is [false]",
                java_spelling(z)};
}

geo_point parse_array(const json_value& array, bool ignore_z) {
  std::array<double, 3> numbers{};
  if (array.size() > numbers.size())
    throw error{errors::parse, "[geo_point] field type does not accept > 3 dimensions"};
  std::size_t count = 0;
  for (const json_value& number : array) {
    if (!number.is(json_kind::number))
      throw error{errors::parse, "numeric value expected"};
    numbers[count++] = require_number(number, "a coordinate");
  }
  if (count < 2)
    throw error{errors::parse, "[geo_point] field type should have at least two dimensions"};
  if (count == 3)
    check_altitude(numbers[2], ignore_z);
  return {numbers[1], numbers[0]};
}

const json_value& require_member(const json_value& object, std::string_view name) {
  if (const json_value* member = object.find(name))
    return *member;
  throw error{errors::parse, "field [{}] missing", name};
}

void allow_only(const json_value& object, std::initializer_list<std::string_view> names) {
  for (const json_value& member : object)
    if (std::find(names.begin(), names.end(), member.key()) == names.end())
      throw error{
          errors::parse,
          "field must be either lat/lon, geohash string or type/coordinates, but found [{}]",
          member.key().substr(0, longest_quotation)};
}

geo_point corner_of_geohash(std::string_view geohash) {
  const geo_box box = box_of_geohash(geohash);
  return {box.bottom, box.left};
}

geo_point parse_geo_json(const json_value& object, bool ignore_z) {
  allow_only(object, {"type", "coordinates"});
  const json_value& type = require_member(object, "type");
  if (!absl::EqualsIgnoreCase(std::string{type.text()}, "point"))
    throw error{errors::parse, "[type] for geo_point can only be 'Point'"};
  const json_value& coordinates = require_member(object, "coordinates");
  if (!coordinates.is(json_kind::array))
    throw error{errors::parse, "GeoJSON 'coordinates' must be an array"};
  return parse_array(coordinates, ignore_z);
}

geo_point parse_object(const json_value& object, bool ignore_z) {
  if (object.find("type") != nullptr || object.find("coordinates") != nullptr)
    return parse_geo_json(object, ignore_z);
  if (const json_value* geohash = object.find("geohash")) {
    allow_only(object, {"geohash"});
    if (!geohash->is(json_kind::string))
      throw error{errors::parse, "geohash must be a string"};
    return corner_of_geohash(geohash->text());
  }
  allow_only(object, {"lat", "lon", "z"});
  if (const json_value* z = object.find("z"))
    check_altitude(require_number(*z, "z"), ignore_z);
  return {require_number(require_member(object, "lat"), "latitude"),
          require_number(require_member(object, "lon"), "longitude")};
}

geo_point parse_pair(std::string_view text, bool ignore_z) {
  const auto count = std::count(text.begin(), text.end(), ',') + 1;
  if (count > 3)
    throw error{errors::parse, "failed to parse [{}], expected 2 or 3 coordinates but found: [{}]",
                text.substr(0, longest_quotation), count};
  const double lat = require_number(take_until(',', text), "latitude");
  const double lon = require_number(take_until(',', text), "longitude");
  if (count == 3)
    check_altitude(require_number(text, "z"), ignore_z);
  return {lat, lon};
}

/// The same angle, above -180 and up to 180.
double centered(double degrees) noexcept {
  const double angle = std::remainder(degrees, 360);
  return angle == -180 ? 180 : angle;
}

}  // namespace

geo_point parse_geo_point(const json_value& value, bool ignore_z) {
  if (value.is(json_kind::object))
    return parse_object(value, ignore_z);
  if (value.is(json_kind::array))
    return parse_array(value, ignore_z);
  if (!value.is(json_kind::string))
    throw error{errors::parse, "geo_point expected"};
  return parse_geo_text(value.text(), ignore_z);
}

geo_point parse_geo_text(std::string_view text, bool ignore_z) {
  if (text.find('(') == std::string_view::npos)
    return text.find(',') == std::string_view::npos ? corner_of_geohash(text)
                                                    : parse_pair(text, ignore_z);
  const auto numbers = read_well_known_text(text, "point", ' ');
  if (!numbers || numbers->size() < 2 || numbers->size() > 3)
    throw error{errors::parse,
                "Invalid WKT format: [geo_point] supports only POINT, but found [{}]",
                text.substr(0, longest_quotation)};
  if (numbers->size() == 3)
    check_altitude(numbers->back(), ignore_z);
  return {(*numbers)[1], (*numbers)[0]};
}

bool is_one_point(const json_value& value) noexcept {
  return !value.is(json_kind::array) || (!value.empty() && value.begin()->is(json_kind::number));
}

void require_valid(geo_point point, std::string_view field) {
  if (!is_latitude(point.lat))
    throw error{errors::illegal_argument, "illegal latitude value [{}] for {}",
                java_spelling(point.lat), field};
  if (!is_longitude(point.lon))
    throw error{errors::illegal_argument, "illegal longitude value [{}] for {}",
                java_spelling(point.lon), field};
}

geo_point normalized(geo_point point) {
  if (!std::isfinite(point.lat) || !std::isfinite(point.lon))
    throw error{errors::parse, "cannot normalize the point - not a number"};
  point.lat = centered(point.lat);
  if (!is_latitude(point.lat))  // Over a pole and down the other side.
    return {std::copysign(180.0, point.lat) - point.lat, centered(point.lon + 180)};
  return {point.lat, is_longitude(point.lon) ? point.lon : centered(point.lon)};
}

double parse_distance_unit(std::string_view name) {
  const auto* unit = std::ranges::find(distance_units, name, &distance_unit::name);
  if (unit == distance_units.end())
    throw error{errors::illegal_argument, "No distance unit match [{}]", name};
  return unit->meters;
}

double parse_distance(std::string_view text, double default_unit) {
  const auto* found = std::ranges::find_if(
      distance_units, [text](const distance_unit& each) { return text.ends_with(each.name); });
  const distance_unit unit =
      found != distance_units.end() ? *found : distance_unit{"", default_unit};
  const std::optional<double> count =
      read_coordinate(text.substr(0, text.size() - unit.name.size()));
  if (!count || !std::isfinite(*count * unit.meters))
    throw error{errors::illegal_argument, "failed to parse distance [{}]",
                text.substr(0, longest_quotation)};
  return *count * unit.meters;
}

}  // namespace troupe
