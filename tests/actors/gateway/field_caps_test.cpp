#include <boost/test/unit_test.hpp>

#include "tests/actors/gateway/node_fixture.hpp"

namespace troupe {
namespace {

BOOST_FIXTURE_TEST_SUITE(field_caps_endpoints, node_fixture)

BOOST_AUTO_TEST_CASE(a_filter_leaves_out_the_indices_that_cannot_match) {
  call("PUT", "/old/_doc/1?refresh", R"({"at":"2010-01-01","tag":"a"})");
  call("PUT", "/new/_doc/1?refresh", R"({"at":"2020-01-01"})");
  const auto kept = [this](std::string_view filter) {
    return call("POST", "/_field_caps?fields=*&filter_path=indices",
                fmt::format(R"({{"index_filter":{}}})", filter))
        .body;
  };
  BOOST_TEST(kept(R"({"range":{"at":{"gte":"2015"}}})") == R"({"indices":["new"]})");
  BOOST_TEST(kept(R"({"term":{"tag":"b"}})") == R"({"indices":["old"]})");
  BOOST_TEST(kept(R"({"match_all":{}})") == R"({"indices":["new","old"]})");
}

BOOST_AUTO_TEST_CASE(fields_are_named_in_the_url_or_in_the_body) {
  BOOST_TEST(call("POST", "/_field_caps", R"({"fields":["a"]})").status == 200);
  BOOST_TEST(call("POST", "/_field_caps?fields=a", R"({"fields":["a"]})").status == 400);
  BOOST_TEST(call("GET", "/_field_caps").status == 400);
  BOOST_TEST(call("GET", "/none/_field_caps?fields=a").status == 404);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
