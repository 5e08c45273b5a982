#include "engine/query/geo/geo_box.hpp"

#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/well_known_text.hpp"

namespace troupe {
namespace {

[[noreturn]] void refuse_box(std::string_view why) {
  throw error{errors::parse,
              "failed to parse [geo_bounding_box] query. [failed to parse bounding box. {}]", why};
}

/// A geohash gives the corner of its own cell. Any other point is all four corners.
geo_box read_corner(const json_value& corner) {
  const json_value* text = corner.is(json_kind::object) ? corner.find("geohash") : &corner;
  const geo_point point = parse_geo_point(corner);
  if (text != nullptr && text->is(json_kind::string) && is_geohash(text->text()))
    return box_of_geohash(text->text());
  return {.top = point.lat, .bottom = point.lat, .left = point.lon, .right = point.lon};
}

void read_sides(const json_value& member, geo_box& box) {
  const std::string_view key = member.key();
  const bool is_top = key == "top_left" || key == "top_right";
  const bool is_left = key == "top_left" || key == "bottom_left";
  if (key == "top" || key == "bottom") {
    (key == "top" ? box.top : box.bottom) = member.as_double();
  } else if (key == "left" || key == "right") {
    (key == "left" ? box.left : box.right) = member.as_double();
  } else if (is_top || is_left || key == "bottom_right") {
    const geo_box corner = read_corner(member);
    for (const auto side :
         {is_top ? &geo_box::top : &geo_box::bottom, is_left ? &geo_box::left : &geo_box::right})
      box.*side = corner.*side;
  } else {
    refuse_box(fmt::format("unexpected field [{}]", key));
  }
}

}  // namespace

geo_box read_geo_box(const json_value& given) {
  if (const json_value* text = given.as_object().find("wkt")) {
    if (given.size() > 1)
      refuse_box("Conflicting definition found using well-known text and explicit corners.");
    const auto sides = read_well_known_text(text->as_text(), "bbox", ',');
    if (!sides || sides->size() != 4)
      refuse_box("[wkt] must be BBOX (left, right, top, bottom)");
    return {.top = (*sides)[2], .bottom = (*sides)[3], .left = (*sides)[0], .right = (*sides)[1]};
  }
  constexpr double unset = std::numeric_limits<double>::quiet_NaN();
  geo_box box{unset, unset, unset, unset};
  for (const json_value& member : given)
    read_sides(member, box);
  return box;
}

void check_geo_box(const geo_box& box) {
  for (const auto& [name, side] : {std::pair{"top latitude", box.top},
                                   {"left longitude", box.left},
                                   {"bottom latitude", box.bottom},
                                   {"right longitude", box.right}})
    if (!std::isfinite(side))
      throw error{errors::illegal_argument, "{} is invalid: {}", name, java_spelling(side)};
  if (box.top < box.bottom)
    throw error{errors::illegal_argument, "top is below bottom corner: {} vs. {}",
                java_spelling(box.top), java_spelling(box.bottom)};
  if (box.top == box.bottom)
    throw error{errors::illegal_argument, "top cannot be the same as bottom: {0} == {0}",
                java_spelling(box.top)};
  if (box.left == box.right)
    throw error{errors::illegal_argument, "left cannot be the same as right: {0} == {0}",
                java_spelling(box.left)};
}

}  // namespace troupe
