#include <fmt/format.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include "engine/mapping/geo_point.hpp"
#include "tests/engine/phases/json_index.hpp"

namespace troupe {
namespace {

using point_test = std::function<bool(geo_point)>;

/// Around a city, the date line or a pole, or anywhere.
geo_point draw_point(std::mt19937_64& random) {
  const geo_point center = std::array<geo_point, 3>{{{48, 2}, {-17, 180}, {89, 30}}}[random() % 3];
  const double spread = std::array{0.01, 1.0, 200.0}[random() % 3];
  std::uniform_real_distribution<double> offset{-spread, spread};
  return normalized({center.lat + offset(random), center.lon + offset(random)});
}

std::string json_of(geo_point point) {
  return fmt::format("[{},{}]", point.lon, point.lat);
}

/// Documents with up to two points, in a field with an index and in one without.
struct atlas {
  std::vector<std::string> draw_sources() {
    std::mt19937_64 random{1};
    std::vector<std::string> sources;
    for (std::vector<geo_point>& own : points) {
      std::vector<std::string> spelled;
      for (int count = std::array{0, 1, 1, 1, 1, 2}[random() % 6]; count > 0; --count) {
        own.push_back(point_of_key(geo_key(draw_point(random))));
        spelled.push_back(json_of(own.back()));
      }
      sources.push_back(fmt::format(R"({{"at":[{0}],"scanned":[{0}]}})", fmt::join(spelled, ",")));
    }
    return sources;
  }

  /// `clause` has `FIELD` in place of the field's name.
  void expect_matches(const std::string& clause, const point_test& is_inside) const {
    std::vector<int> expected;
    for (int id = 0; id < std::ssize(points); ++id)
      if (!json_index::is_deleted(id) && std::ranges::any_of(points[id], is_inside))
        expected.push_back(id);
    const std::uint64_t total = expected.size();
    expected.resize(std::min<std::size_t>(total, 50));
    for (const char* field : {"at", "scanned"}) {
      const std::string asked = std::string{clause}.replace(clause.find("FIELD"), 5, field);
      const json_index::page found = index.search(asked, R"("_doc")", 50);
      BOOST_TEST_REQUIRE((found.total == total && found.ids == expected), asked);
    }
  }

  std::vector<std::vector<geo_point>> points{7000};
  json_index index{R"({"at":{"type":"geo_point"},"scanned":{"type":"geo_point","index":false}})",
                   draw_sources()};
};

const atlas& shared_atlas() {
  static const atlas made;
  return made;
}

/// For a triangle.
bool is_on_one_side_of_all(const std::array<geo_point, 3>& corners, geo_point point) {
  int left = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const geo_point from = corners[i];
    const geo_point to = corners[(i + 1) % 3];
    left +=
        (to.lon - from.lon) * (point.lat - from.lat) > (to.lat - from.lat) * (point.lon - from.lon)
            ? 1
            : 0;
  }
  return left % 3 == 0;
}

BOOST_AUTO_TEST_SUITE(geo_search)

BOOST_AUTO_TEST_CASE(regions_match_what_testing_every_point_finds) {
  for (unsigned seed = 100; seed < 130; ++seed) {
    std::mt19937_64 random{seed};
    const std::array corners{draw_point(random), draw_point(random), draw_point(random)};
    const double meters = std::array{300.0, 5e4, 2e6, 1.5e7, 3e7}[seed % 5];
    shared_atlas().expect_matches(
        fmt::format(R"({{"geo_distance":{{"distance":{},"FIELD":{}}}}})", meters,
                    json_of(corners[0])),
        [&](geo_point point) { return arc_distance(corners[0], point) <= meters; });

    const geo_box box{std::max(corners[0].lat, corners[1].lat),
                      std::min(corners[0].lat, corners[1].lat), corners[0].lon, corners[1].lon};
    shared_atlas().expect_matches(
        fmt::format(
            R"({{"geo_bounding_box":{{"FIELD":{{"top":{},"bottom":{},"left":{},"right":{}}}}}}})",
            box.top, box.bottom, box.left, box.right),
        [&](geo_point point) {
          const int sides = (point.lon >= box.left ? 1 : 0) + (point.lon <= box.right ? 1 : 0);
          return point.lat <= box.top && point.lat >= box.bottom &&
                 sides >= (box.left > box.right ? 1 : 2);
        });

    shared_atlas().expect_matches(
        fmt::format(R"({{"geo_polygon":{{"FIELD":{{"points":[{},{},{}]}}}}}})", json_of(corners[0]),
                    json_of(corners[1]), json_of(corners[2])),
        [&](geo_point point) { return is_on_one_side_of_all(corners, point); });
  }
}

BOOST_AUTO_TEST_CASE(the_nearest_are_those_that_measuring_every_point_finds) {
  const atlas& all = shared_atlas();
  for (unsigned seed = 200; seed < 220; ++seed) {
    std::mt19937_64 random{seed};
    const geo_point origin = draw_point(random);
    const auto measure = seed % 4 == 0 ? plane_distance : arc_distance;
    std::vector<std::pair<double, int>> measured;
    for (int id = 0; id < std::ssize(all.points); ++id) {
      double nearest = std::numeric_limits<double>::infinity();
      for (const geo_point point : all.points[id])
        nearest = std::min(nearest, measure(origin, point));
      if (!json_index::is_deleted(id))
        measured.emplace_back(nearest, id);
    }
    std::ranges::sort(measured);
    const std::uint32_t size =
        seed == 200 ? 6500 : 10;  // That many reach documents without a point.
    std::vector<int> expected;
    for (std::uint32_t place = 0; place < size; ++place)
      expected.push_back(measured[place].second);
    const std::string sort =
        fmt::format(R"({{"_geo_distance":{{"at":{},"unit":"km","distance_type":"{}"}}}})",
                    json_of(origin), seed % 4 == 0 ? "plane" : "arc");
    BOOST_TEST_REQUIRE((all.index.search(everything, sort, size).ids == expected), sort);
  }
}

BOOST_AUTO_TEST_CASE(a_bad_region_is_refused_with_the_reason) {
  const json_index index{R"({"at":{"type":"geo_point"},"k":{"type":"keyword"}})", {"{}"}};
  for (const auto& [clause, reason] :
       {std::pair{R"({"geo_distance":{"at":"1,1"}})", "requires 'distance'"},
        {R"({"geo_distance":{"at":"1,1","distance":0}})", "greater than zero"},
        {R"({"geo_distance":{"at":"91,1","distance":1}})", "couldn't validate"},
        {R"({"geo_distance":{"at":"91,1","distance":1,"validation_method":"coerce"}})", "accepted"},
        {R"({"geo_distance":{"x":"1,1","distance":1}})", "failed to find geo field [x]"},
        {R"({"geo_distance":{"x":"1,1","distance":1,"ignore_unmapped":true}})", "accepted"},
        {R"({"geo_distance":{"k":"1,1","distance":1}})", "unsupported type [keyword]"},
        {R"({"geo_bounding_box":{"at":{"top_left":"1,1","bottom_right":"2,2"}}})", "top is below"},
        {R"({"geo_bounding_box":{"at":{"top":1}}})", "left longitude is invalid"},
        {R"({"geo_polygon":{"at":{"points":["0,0","1,1","0,0"]}}})", "too few points"}})
    BOOST_TEST(index.refusal_of(clause, "[]").find(reason) != std::string::npos, clause);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
