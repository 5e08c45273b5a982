#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <boost/test/unit_test.hpp>

#include "engine/aggregate/keys/cell_grid.hpp"
#include "engine/aggregate/keys/composite.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe::aggregate {
namespace {

/// The keys of `parts` under a source with these options, each of which is read back.
std::vector<std::string> encoded_parts(const std::string& options, part_type type,
                                       const std::vector<key_part>& parts) {
  const json_document request{R"({"name": {"terms": {"field": "f", )" + options + "}}}"};
  std::vector<document_reference> references;
  const composite_source source{{"page", request.root(), references}, *request.root().begin()};
  std::vector<std::string> keys;
  for (const key_part& part : parts) {
    source.append(part, type, keys.emplace_back());
    // What follows a part must not change the order.
    keys.back() += static_cast<char>(keys.size() % 2 == 0 ? 0xFF : 0);
    std::string_view rest = keys.back();
    const key_part read = source.take(type, rest);
    BOOST_TEST((read.is_null == part.is_null && read.number == part.number &&
                read.term == part.term && rest.size() == 1));
  }
  return keys;
}

std::string cell_named_at(cell_grid::scheme cells, const std::string& options, geo_point point) {
  const json_document request{options};
  cell_grid grid{cells};
  for (const json_value& option : request.root())
    BOOST_TEST(grid.read(option));
  const auto cell = grid.cell_at(geo_key(point));
  return cell ? grid.name_of(*cell) : "none";
}

}  // namespace

BOOST_AUTO_TEST_SUITE(aggregation_keys)

BOOST_AUTO_TEST_CASE(composite_keys_order_as_their_parts_in_both_directions) {
  const std::vector<key_part> terms{{.is_null = true},     {.term = ""},    {.term = {'\0'}},
                                    {.term = {'\0', 'a'}}, {.term = "a"},   {.term = {'a', '\0'}},
                                    {.term = "ab"},        {.term = "\xFF"}};
  const std::vector<key_part> numbers{
      {.is_null = true}, {.number = -300}, {.number = -1}, {.number = 0}, {.number = 256}};
  for (const part_type type : {part_type::keyword, part_type::integer}) {
    const auto& parts = is_term(type) ? terms : numbers;
    BOOST_TEST(std::ranges::is_sorted(encoded_parts(R"("order": "asc")", type, parts)));
    const auto descending = encoded_parts(R"("order": "desc")", type, parts);
    BOOST_TEST(std::is_sorted(descending.rbegin(), descending.rend()));
  }
}

BOOST_AUTO_TEST_CASE(cells_have_their_usual_names) {
  const geo_point amsterdam{52.374081, 4.912350};
  BOOST_TEST(cell_named_at(cell_grid::scheme::geohash, R"({"precision": 3})", amsterdam) == "u17");
  BOOST_TEST(cell_named_at(cell_grid::scheme::geohash, R"({"precision": 12})", amsterdam) ==
             geohash_of(amsterdam));
  BOOST_TEST(cell_named_at(cell_grid::scheme::tile, R"({"precision": 8})", amsterdam) ==
             "8/131/84");
  BOOST_TEST(cell_named_at(cell_grid::scheme::tile, R"({"precision": 2})", {-90, 180}) == "2/3/3");
  BOOST_CHECK_THROW((void)cell_grid::parse_tile("2/4/0"), error);
}

BOOST_AUTO_TEST_CASE(bounds_take_whole_cells_also_across_the_date_line) {
  const std::string options =
      R"({"precision": 2, "bounds": {"top": 5, "bottom": 1, "left": 179, "right": -179}})";
  BOOST_TEST(cell_named_at(cell_grid::scheme::tile, options, {30, -100}) == "2/0/1");
  BOOST_TEST(cell_named_at(cell_grid::scheme::tile, options, {3, 10}) == "none");
  BOOST_TEST(cell_named_at(cell_grid::scheme::geohash, options, {3, 170}) == "xb");
  BOOST_TEST(cell_named_at(cell_grid::scheme::geohash, options, {3, 160}) == "none");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::aggregate
