#include "engine/fetch/field_fetcher.hpp"

#include <boost/test/unit_test.hpp>
#include <string>
#include <utility>

#include "engine/index/segment_builder.hpp"
#include "tests/engine/mapping/fixtures.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {
namespace {

/// A root document after its two nested ones.
struct one_block {
  static constexpr doc_id root = 2;
  static constexpr std::string_view source = R"({"tag":["B","Long",null,"a"],"n":["7","x"],
    "price":0.1,"at":"2024-01-31","place":"1.5,2","span":{"gt":"1","lte":null},"size":"a b",
    "flat":{"a":{"b":2},"c":1},"off":{"x":[1,{"y":true}]},
    "cut":{"a":["ab","abc"],"b":{"c":"abc"},"d":[1,2]},"cut.e":"abc",
    "parts":[{"name":"p","extra":1},{"name":"q"}]})";

  one_block() {
    const parsed_document values = parsed(*fields, source);
    const new_document document{"1", "", source, {4, 1, 2}, &values};
    held = build_segment(storage, "segment", {&document, 1}, nullptr, jobs);
  }

  /// `fields`, and then any ignored values, of the root or the second nested document.
  [[nodiscard]] std::string fetch(std::string_view from_source, std::string_view from_columns,
                                  std::string_view path = {}) const {
    std::vector<field_request> wanted;
    std::vector<field_request> doc_values;
    parse_field_requests(json_document{from_source}.root(), wanted);
    parse_field_requests(json_document{from_columns}.root(), doc_values);
    const json_document whole{source};
    const json_value& own = path.empty() ? whole.root() : *++whole.root().find(path)->begin();
    std::string buffer;
    named_values found;
    named_values ignored;
    field_fetcher{wanted, doc_values, *fields, "i", path}.fetch(
        {*held, path.empty() ? root : 1, root, held->load(root, buffer), &own}, found, ignored);
    std::string json;
    json_writer out{json};
    found.write(out);
    if (!ignored.empty())
      ignored.write(out);
    return json;
  }

  fake_disk storage;
  manual_executor jobs;
  std::shared_ptr<const mapping> fields = mapped(R"(
    "tag":{"type":"keyword","normalizer":"lowercase","ignore_above":3,"null_value":"-",
           "fields":{"text":{"type":"text"}}},
    "n":{"type":"long","ignore_malformed":true}, "price":{"type":"float"}, "at":{"type":"date"},
    "when":{"type":"alias","path":"at"}, "place":{"type":"geo_point"}, "span":{"type":"long_range"},
    "size":{"type":"token_count","analyzer":"simple"}, "flat":{"type":"flattened"},
    "kind":{"type":"constant_keyword","value":"k"}, "off":{"enabled":false}, "all":{"type":"text"},
    "cut":{"type":"flattened","ignore_above":2},
    "parts":{"type":"nested","dynamic":false,"properties":{
      "name":{"type":"keyword","copy_to":"all"}}})");
  std::shared_ptr<const segment> held;
};

BOOST_FIXTURE_TEST_SUITE(fetched_fields, one_block)

BOOST_AUTO_TEST_CASE(the_source_is_read_as_the_mapping_reads_it) {
  for (
      const auto& [request, answer] : {
          std::pair{R"(["tag*"])",
                    R"({"tag":["b","-","a"],"tag.text":["B","Long","a"]},{"tag":["Long"]})"},
          {R"(["n","price","none"])", R"({"n":[7],"price":[0.1]},{"n":["x"]})"},
          {R"([{"field":"when","format":"yyyy"},"at"])",
           R"({"at":["2024-01-31T00:00:00.000Z"],"when":["2024"]})"},
          {R"(["place"])", R"({"place":[{"type":"Point","coordinates":[2.0,1.5]}]})"},
          {R"([{"field":"place","format":"wkt"}])", R"j({"place":["POINT (2.0 1.5)"]})j"},
          {R"(["span","size","kind"])",
           R"({"kind":["k"],"size":[2],"span":[{"gt":1,"lte":null}]})"},
          {R"(["flat","flat.a.b"])", R"({"flat":[{"a":{"b":2},"c":1}],"flat.a.b":["2"]})"},
          {R"(["cut"])", R"({"cut":[{"a":"ab","d":[1,2]}]})"},
          {R"(["_id","_index","_version","_routing","_i*"])",
           R"({"_id":["1"],"_index":["i"],"_version":[2]})"},
          {R"(["all","parts.*"])", R"({"all":["p","q"],"parts":[{"name":["p"]},{"name":["q"]}]})"},
          {R"([{"field":"*x*","include_unmapped":true}])",
           R"({"off.x":[1],"off.x.y":[true],"parts":[{"extra":[1]}],"tag.text":["B","Long","a"]})"},
      })
    BOOST_TEST(fetch(request, "[]") == answer);
}

BOOST_AUTO_TEST_CASE(doc_values_come_in_order_and_once_for_each_format) {
  BOOST_TEST(fetch("[]", R"(["tag","flat.c","price",{"field":"price","format":"#%"}])") ==
             R"({"flat.c":["1"],"price":[0.10000000149011612,"10%"],"tag":["-","a","b"]})");
  BOOST_TEST(fetch(R"(["price"])", R"(["price"])") == R"({"price":[0.1]})");
}

BOOST_AUTO_TEST_CASE(a_nested_document_shows_its_own_values) {
  BOOST_TEST(fetch(R"(["parts.name","n"])", R"(["parts.name"])", "parts") ==
             R"({"parts":[{"name":["q"]}],"parts.name":["q"]})");
}

BOOST_AUTO_TEST_CASE(what_cannot_be_fetched_is_refused) {
  for (const auto& [from_source, from_columns] : {
           std::pair{R"([{"field":"tag","format":"0"}])", "[]"},
           {R"([{"field":"place","format":"mvt"}])", "[]"},
           {R"(["_seq_no"])", "[]"},
           {R"([{"format":"0"}])", "[]"},
           {"[]", R"(["all"])"},
           {"[]", R"(["span"])"},
           {"[]", R"([{"field":"tag","format":"0"}])"},
       })
    BOOST_CHECK_THROW(static_cast<void>(fetch(from_source, from_columns)), error);
}

BOOST_AUTO_TEST_CASE(a_refusal_names_the_field_as_it_was_asked_for) {
  for (const auto& [request, beginning] : {
           std::pair{R"([{"field":"pr*","format":"0"}])",
                     "error fetching [price] which matched [pr*]: Field [price] of type [float]"},
           {R"([{"field":"flat.c","format":"0"}])", "error fetching [flat.c]: Field [flat.c] of"},
       }) {
    const auto begins_so = [wanted = beginning](const error& failure) {
      return failure.reason().starts_with(wanted);
    };
    BOOST_CHECK_EXCEPTION(static_cast<void>(fetch(request, "[]")), error, begins_so);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
