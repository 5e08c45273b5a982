#include "engine/mapping/geo_point.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/geo_distance.hpp"
#include "engine/mapping/geo_grid.hpp"

namespace troupe {
namespace {

std::string read_point(std::string_view json, bool ignore_z = true) {
  try {
    const geo_point point = parse_geo_point(json_document{json}.root(), ignore_z);
    return fmt::format("{} {}", point.lat, point.lon);
  } catch (const error& failure) {
    return failure.reason();
  }
}

BOOST_AUTO_TEST_SUITE(geo_points)

BOOST_AUTO_TEST_CASE(a_point_has_many_spellings) {
  for (const std::string_view json :
       {R"({"lat":45,"lon":"22.5"})", "[22.5,45]", "[22.5,45,7]", R"(" 45, 22.5 ")",
        R"x("point (22.5  45)")x", R"({"type":"Point","coordinates":[22.5,45]})", R"("u8")",
        R"({"geohash":"u800"})"})
    BOOST_TEST(read_point(json) == "45 22.5", json << " gave " << read_point(json));
}

BOOST_AUTO_TEST_CASE(a_malformed_point_is_refused_with_the_reason) {
  for (const auto& [json, reason] : {std::pair{R"({"lat":1})", "[lon] missing"},
                                     {R"({"lat":1,"lon":2,"x":3})", "found [x]"},
                                     {R"("1,NaN")", "longitude must be a number"},
                                     {"[1]", "two dimensions"},
                                     {"[1,2,3]", "found Z value [3.0]"},
                                     {R"("ua")", "symbol [a]"},
                                     {R"x("LINESTRING (1 2, 3 4)")x", "only POINT"},
                                     {"true", "geo_point expected"}})
    BOOST_TEST(read_point(json, false).find(reason) != std::string::npos, json);
}

BOOST_AUTO_TEST_CASE(a_point_past_a_pole_comes_down_the_other_side) {
  BOOST_TEST((normalized({100, 10}) == geo_point{80, -170}));
  BOOST_TEST((normalized({-370, 190}) == geo_point{-10, -170}));
  BOOST_TEST((normalized({-90, -180}) == geo_point{-90, -180}));
}

BOOST_AUTO_TEST_CASE(geohashes_name_their_cells_and_neighbours) {
  BOOST_TEST(geohash_of({57.64911, 10.40744}, 11) == "u4pruydqqvj");
  BOOST_TEST((neighbours_of_geohash("x") ==
              std::vector<std::string>{"y", "z", "b", "w", "8", "q", "r", "2"}));
  BOOST_TEST(neighbours_of_geohash("b").size() == 5);
  BOOST_TEST(geohash_length_for(5000) == 6);
}

BOOST_AUTO_TEST_CASE(distances_have_units) {
  BOOST_TEST(parse_distance("2nmi") == 3704);
  BOOST_TEST(parse_distance("1.5kilometers") == 1500);
  BOOST_TEST(parse_distance("3", 1000) == 3000);
  BOOST_CHECK_THROW(static_cast<void>(parse_distance("km")), error);
  BOOST_TEST(std::abs(arc_distance({0, 0}, point_of_key(geo_key({20, 10}))) - 2476174.817451977) <
             1e-6);
}

BOOST_AUTO_TEST_CASE(the_bounds_of_a_range_of_keys_hold_for_every_key_in_it) {
  for (unsigned seed = 0; seed < 5000; ++seed) {
    std::mt19937_64 random{seed};
    const auto middle = static_cast<std::int64_t>(random());
    const std::uint64_t free_bits = ~std::uint64_t{0} >> (1 + random() % 63);
    const std::int64_t min = middle & ~static_cast<std::int64_t>(random() & free_bits);
    const std::int64_t max = middle | static_cast<std::int64_t>(random() & free_bits);
    const geo_point point = point_of_key(middle);
    const arc_origin origin{
        point_of_key(seed % 2 == 0 ? static_cast<std::int64_t>(random()) : max)};
    const auto versines = origin.versines_to(box_around(min, max).in_degrees());
    const bool holds =
        geo_key(point) == middle && versines.least <= origin.versine_to(point) &&
        versines.greatest >= origin.versine_to(point) &&
        origin.least_meters_to(min, max) <= origin.meters_to(point) &&
        origin.least_plane_meters_to(min, max) <= plane_distance(origin.point(), point);
    BOOST_TEST_REQUIRE(holds, "seed " << seed);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
