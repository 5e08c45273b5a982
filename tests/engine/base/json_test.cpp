#include "engine/base/json.hpp"

#include <boost/test/unit_test.hpp>
#include <string>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

std::string compacted(std::string_view text) {
  std::string out;
  json_writer{out}.compact(json_document{text}.root());
  return out;
}

BOOST_AUTO_TEST_SUITE(json)

BOOST_AUTO_TEST_CASE(numbers_keep_their_spelling) {
  BOOST_TEST(
      compacted(R"( { "a" : [ 12.0 , 1e400, 123456789012345678901234567890 ], "b": { } } )") ==
      R"({"a":[12.0,1e400,123456789012345678901234567890],"b":{}})");
  BOOST_TEST(compacted(" -0.5 ") == "-0.5");
}

BOOST_AUTO_TEST_CASE(keys_and_strings_are_unescaped) {
  const json_document document{R"({"a\u00e9":"x\ny","b":[ {"c":"\\"} ] })"};
  BOOST_TEST(document.root().find("aé")->text() == "x\ny");
  BOOST_TEST(document.root().find("b")->raw() == R"([ {"c":"\\"} ])");
  BOOST_TEST(document.root().find("b")->begin()->find("c")->text() == "\\");
}

BOOST_AUTO_TEST_CASE(malformed_input_is_refused) {
  const std::string deep = std::string(300, '[') + std::string(300, ']');
  for (const std::string text : {"",
                                 "{",
                                 R"({"a":})",
                                 R"({"a":1,})",
                                 R"({"a":1}})",
                                 R"({"a":1} {})",
                                 R"({"a":01})",
                                 "[1 2]",
                                 R"({"a":tru})",
                                 R"({"a":1,"a":2})",
                                 "[\"\xFF\"]",
                                 R"({"a":[})",
                                 R"({"a" 1})",
                                 "[1,]",
                                 "1 2",
                                 R"({"a":{"b":1})",
                                 R"(["\x"])",
                                 "[}",
                                 R"({"a":"b"c})",
                                 "[[]",
                                 "{a:1}",
                                 deep.c_str()})
    BOOST_CHECK_EXCEPTION(json_document{text}, error,
                          [](const error& failure) { return failure.is(errors::malformed_json); });
}

BOOST_AUTO_TEST_CASE(a_value_of_the_wrong_type_is_refused_by_its_key) {
  const json_document document{R"({"size":"ten","from":"7"})"};
  BOOST_TEST(document.root().find("from")->as_integer() == 7);
  BOOST_CHECK_EXCEPTION((void)document.root().find("size")->as_integer(), error,
                        [](const error& failure) {
                          return failure.reason().starts_with("[size] must be an integer");
                        });
}

BOOST_AUTO_TEST_CASE(written_text_is_always_valid_json) {
  std::string out;
  json_writer{out}.string("a\"\\\n\x01é\xFF");
  BOOST_TEST(out == "\"a\\\"\\\\\\n\\u0001é\uFFFD\"");
}

BOOST_AUTO_TEST_CASE(reals_are_spelled_as_in_java) {
  BOOST_TEST(java_spelling(1.0) == "1.0");
  BOOST_TEST(java_spelling(7.519969F) == "7.519969");
  BOOST_TEST(java_spelling(1e7) == "1.0E7");
  BOOST_TEST(java_spelling(-1.25e-4) == "-1.25E-4");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
