#include <boost/test/unit_test.hpp>

#include "tests/actors/gateway/node_fixture.hpp"

namespace troupe {
namespace {

struct with_two_indices : node_fixture {
  with_two_indices() {
    call("PUT", "/numbers", R"({"settings":{"number_of_shards":2},
        "mappings":{"properties":{"v":{"type":"integer"}}}})");
    call("PUT", "/words", R"({"mappings":{"properties":{"v":{"type":"text"}}},
        "aliases":{"oaks":{"filter":{"term":{"v":"oak"}}}}})");
    call("PUT", "/words/_doc/1?refresh", R"({"v":"oak"})");
  }

  std::string validate(std::string_view index, std::string_view parameters, std::string body = "") {
    return call("POST", fmt::format("/{}/_validate/query?{}", index, parameters), std::move(body))
        .body;
  }
};

BOOST_FIXTURE_TEST_SUITE(validate_endpoints, with_two_indices)

BOOST_AUTO_TEST_CASE(a_query_is_valid_only_if_it_fits_every_index) {
  BOOST_TEST(validate("words", "q=v:Elm&filter_path=valid") == R"({"valid":true})");
  BOOST_TEST(validate("_all", "q=Elm&df=v&explain&filter_path=**.valid,**.explanation") ==
             R"({"valid":false,"explanations":[{"valid":false},)"
             R"({"valid":true,"explanation":"v:elm"}]})");
  BOOST_TEST(validate("numbers", "explain&all_shards&filter_path=**.shard") ==
             R"({"explanations":[{"shard":0},{"shard":1}]})");
  BOOST_TEST(contains(validate("oaks", "q=v:elm&explain"), R"("+v:elm #v:oak")"));
}

BOOST_AUTO_TEST_CASE(a_malformed_query_is_an_answer_and_no_error) {
  BOOST_TEST(validate("words", "", R"({"query":{"nope":{}}})") == R"({"valid":false})");
  BOOST_TEST(contains(validate("words", "explain", R"({"size":1})"), "does not support [size]"));
}

BOOST_AUTO_TEST_CASE(rewriting_and_look_ups_ask_the_shards) {
  BOOST_TEST(contains(validate("words", "q=v:oaf~1&explain"), "v:oaf~1"));
  BOOST_TEST(contains(validate("words", "q=v:oaf~1&rewrite"), "v:oak"));
  BOOST_TEST(
      contains(validate("words", "explain",
                        R"({"query":{"terms":{"v":{"index":"words","id":"1","path":"v"}}}})"),
               "v:(oak)"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
