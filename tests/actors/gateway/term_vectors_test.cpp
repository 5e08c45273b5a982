#include <boost/test/unit_test.hpp>

#include "tests/actors/gateway/node_fixture.hpp"

namespace troupe {
namespace {

struct with_notes : node_fixture {
  with_notes() {
    call("PUT", "/notes", R"({"aliases":{"few":{"filter":{"term":{"text":"a"}}}},"mappings":{
        "properties":{"text":{"type":"text"},"kept":{"type":"text","term_vector":"yes"}}}})");
    call("PUT", "/notes/_doc/1?refresh", R"({"text":["😀 a","a"],"kept":"x x"})");
    call("PUT", "/notes/_doc/2?refresh", R"({"text":"a b"})");
  }

  std::string vectors(const std::string& target, std::string body) {
    return call("POST", target + "?filter_path=term_vectors,docs.found,docs.error.type",
                std::move(body))
        .body;
  }
};

BOOST_FIXTURE_TEST_SUITE(term_vector_endpoints, with_notes)

BOOST_AUTO_TEST_CASE(places_count_utf16_units_and_go_on_across_values) {
  BOOST_TEST(contains(
      vectors("/notes/_termvectors/1", R"({"fields":["t*"],"term_statistics":true})"),
      R"("text":{"field_statistics":{"sum_doc_freq":4,"doc_count":2,"sum_ttf":5},"terms":{)"
      R"("a":{"doc_freq":2,"ttf":3,"term_freq":2,"tokens":[)"
      R"({"position":1,"start_offset":3,"end_offset":4},)"
      R"({"position":102,"start_offset":5,"end_offset":6}]})"));
}

BOOST_AUTO_TEST_CASE(by_default_only_what_the_mapping_names_is_shown) {
  BOOST_TEST(vectors("/notes/_termvectors/1", R"({"field_statistics":false})") ==
             R"({"term_vectors":{"kept":{"terms":{"x":{"term_freq":2}}}}})");
}

BOOST_AUTO_TEST_CASE(a_made_up_document_is_filtered_and_changes_no_mapping) {
  BOOST_TEST(vectors("/notes/_termvectors",
                     R"({"doc":{"text":"a b unseen","new":"x"},"filter":{"max_num_terms":1},
                         "field_statistics":false,"positions":false,"offsets":false})") ==
             R"({"term_vectors":{"text":{"terms":{"b":{"term_freq":1,"score":1.4054651}}}}})");
  BOOST_TEST(!contains(call("GET", "/notes/_mapping").body, "new"));
}

BOOST_AUTO_TEST_CASE(each_of_several_documents_fails_alone) {
  BOOST_TEST(vectors("/notes/_mtermvectors",
                     R"({"docs":[{"_id":"1"},{"_index":"other","_id":"1"},{"_id":"9"}]})") ==
             R"({"docs":[{"found":true},{"error":{"type":"index_not_found_exception"}},)"
             R"({"found":false}]})");
}

BOOST_AUTO_TEST_CASE(search_shards_shows_the_aliases_and_the_copies_that_serve) {
  BOOST_TEST(call("GET", "/few/_search_shards?filter_path=indices,shards.state").body ==
             R"({"indices":{"notes":{"aliases":["few"],"filter":{"term":{"text":"a"}}}},)"
             R"("shards":[[{"state":"STARTED"}]]})");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
