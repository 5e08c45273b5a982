#include "engine/fetch/hit_writer.hpp"

#include <boost/test/unit_test.hpp>
#include <limits>

#include "engine/base/error.hpp"
#include "engine/fetch/hit_document.hpp"
#include "engine/index/segment_builder.hpp"
#include "engine/mapping/document_parser.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {
namespace {

/// Two segments of one document each.
struct two_documents {
  two_documents() {
    documents = view{{segment_of("a", "", R"({"tag": "x", "n": 1.50})", {4, 1, 2}),
                      segment_of("b\"", "r", R"({"n":2})", {5, 1, 1})}};
  }

  live_segment segment_of(std::string_view id, std::string_view routing, std::string_view source,
                          write_stamp stamp) {
    const auto parsed =
        std::get<parsed_document>(document_parser{}.parse(*fields, {id, routing, source}));
    const new_document document{id, routing, source, stamp, &parsed};
    return live_segment{
        build_segment(storage, std::to_string(stamp.seq_no), {&document, 1}, nullptr, jobs)};
  }

  std::string hit(const fetch_options& options, doc_id doc, float score = 1,
                  known_field known = {}) {
    std::string json;
    json_writer out{json};
    hit_document document;
    document.open_root(documents.locate(doc));
    hit_writer{options, "i", *fields}.write(out, document, score, known);
    return json;
  }

  fake_disk storage;
  manual_executor jobs;
  std::shared_ptr<const mapping> fields = mapping::create(
      {},
      R"({"properties":{"tag":{"type":"keyword","store":true,"ignore_above":3},"n":{"type":"double"}}})");
  view documents;
};

BOOST_FIXTURE_TEST_SUITE(hits, two_documents)

BOOST_AUTO_TEST_CASE(the_source_is_copied_as_it_was_written) {
  BOOST_TEST(hit({}, 0) ==
             R"("_index":"i","_id":"a","_score":1.0,"_source":{"tag": "x", "n": 1.50})");
  const std::string_view second =
      R"("_index":"i","_id":"b\"","_score":null,"_routing":"r","_source":{"n":2})";
  BOOST_TEST(hit({}, 1, std::numeric_limits<float>::quiet_NaN()) == second);
}

BOOST_AUTO_TEST_CASE(options_choose_the_parts) {
  BOOST_TEST(hit({.source = {.includes = {"n"}}}, 0).ends_with(R"("_source":{"n":1.50})"));
  BOOST_TEST(hit({.identity = false, .source = {.enabled = false}}, 1) ==
             R"("_index":"i","_score":1.0)");
  BOOST_TEST(hit({.version = true, .seq_no_primary_term = true, .source = {.enabled = false}}, 0) ==
             R"("_index":"i","_id":"a","_version":2,"_seq_no":4,"_primary_term":1,"_score":1.0)");
}

BOOST_AUTO_TEST_CASE(stored_and_known_fields_share_one_object) {
  const fetch_options options{.source = {.enabled = false}, .stored_fields = {"t*"}};
  BOOST_TEST(hit(options, 0, 1, {"n", "1.5"}).ends_with(R"("fields":{"n":[1.5],"tag":["x"]})"));
  BOOST_TEST(hit(options, 0, 1, {"tag", R"("x")"}).ends_with(R"("fields":{"tag":["x"]})"));
  BOOST_TEST(hit(options, 1).ends_with(R"("_routing":"r")"));
}

BOOST_AUTO_TEST_CASE(a_hit_names_the_fields_of_which_a_value_was_ignored) {
  documents = view{{segment_of("c", "", R"({"tag":["x","long"]})", {6, 1, 1})}};
  BOOST_TEST(hit({.source = {.enabled = false}, .stored_fields = {"*"}}, 0)
                 .ends_with(R"("_ignored":["tag"],"fields":{"tag":["x"]})"));
}

BOOST_AUTO_TEST_CASE(a_source_that_is_not_kept_cannot_be_filtered) {
  fields = mapping::create({}, R"({"_source":{"enabled":false}})");
  BOOST_CHECK_THROW(hit({.source = {.includes = {"n"}}}, 0), error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
