#include "engine/mapping/mapping.hpp"

#include <boost/test/unit_test.hpp>
#include <random>
#include <string>

#include "engine/analysis/analyzer.hpp"
#include "engine/analysis/word_files.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/analyze_request.hpp"
#include "engine/mapping/document_parser.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/sort_values.hpp"
#include "engine/mapping/source_filter.hpp"
#include "tests/engine/mapping/fixtures.hpp"
#include "tests/support/fake_disk.hpp"

namespace troupe {
namespace {

BOOST_AUTO_TEST_SUITE(mappings)

BOOST_AUTO_TEST_CASE(a_mapping_prints_in_one_form_that_reads_back) {
  const auto fields = mapping::create({}, R"({"_routing":{"required":true},"dynamic":false,
    "_source":{"enabled":true},"_meta":{"v":1.0},"properties":{
    "b.c":{"type":"keyword","index":true,"ignore_above":"5","copy_to":"a"},"o":{"type":"object"},
    "a":{"type":"text","search_analyzer":"simple","fields":{"n":{"type":"long","coerce":true}}}}})");
  BOOST_TEST(fields->json() ==
             R"({"dynamic":"false","_meta":{"v":1.0},"_routing":{"required":true},"properties":{)"
             R"("a":{"type":"text","analyzer":"default","search_analyzer":"simple",)"
             R"("fields":{"n":{"type":"long","coerce":true}}},)"
             R"("b":{"properties":{"c":{"type":"keyword","ignore_above":5,"copy_to":["a"]}}},)"
             R"("o":{"type":"object"}}})");
  BOOST_TEST(mapping::create({}, fields->json())->json() == fields->json());
  BOOST_TEST(fields->merge(fields->json())->json() == fields->json());
  BOOST_TEST(fields->routing_required());
  BOOST_TEST(fields->matching("a*").size() == 2U);
  BOOST_TEST(mapping::create({}, "")->json() == "{}");
}

BOOST_AUTO_TEST_CASE(a_mapping_grows_but_keeps_what_is_indexed) {
  const auto fields = mapped(R"("a":{"type":"keyword","ignore_above":5},"n":{"type":"nested"})");
  BOOST_TEST(fields->merge(properties(R"("a":{"type":"keyword"},"b":{"type":"ip"})"))->json() ==
             properties(R"("a":{"type":"keyword"},"b":{"type":"ip"},"n":{"type":"nested"})"));
  for (const auto* update :
       {R"("a":{"type":"text"})", R"("a":{"type":"keyword","index":false})",
        R"("a.b":{"type":"long"})", R"("n":{"type":"object"})", R"("":{"type":"long"})"})
    BOOST_TEST(failure([&] { return fields->merge(properties(update)); }) ==
               "illegal_argument_exception");
}

BOOST_AUTO_TEST_CASE(invalid_mappings_are_refused) {
  for (const auto* members :
       {R"("a":{})", R"("a":{"type":"nope"})", R"("a":{"type":"long","analyzer":"simple"})",
        R"("a":{"type":"text","analyzer":"nope"})", R"("a":{"type":"date","format":"foo"})",
        R"("a":{"type":"ip","null_value":"x"})", R"("_id":{"type":"keyword"})",
        R"("a":{"type":"text","similarity":"nope"})", R"("a":{"type":"text","index":"maybe"})",
        R"("a":{"type":"text","copy_to":"n.b"},"n":{"type":"nested"})"})
    BOOST_TEST(failure([&] { return mapped(members); }) == "mapper_parsing_exception", members);
  for (const auto* index :
       {R"({"index.mapping.total_fields.limit":1})", R"({"index.mapping.depth.limit":1})"})
    BOOST_TEST(failure([&] { return mapped(R"("a.b":{"type":"long"})", index); }) ==
               "illegal_argument_exception");
}

BOOST_AUTO_TEST_CASE(a_lowered_limit_only_stops_growth) {
  settings lowered;
  lowered.set("index.mapping.total_fields.limit", "1");
  const auto fields = mapping::restore(lowered, mapped(R"("a.b":{"type":"long"})")->json());
  BOOST_TEST(fields->find("a.b") != nullptr);
  BOOST_CHECK_THROW(static_cast<void>(fields->merge(properties(R"("c":{"type":"long"})"))), error);
}

BOOST_AUTO_TEST_CASE(settings_supply_analyzers_and_similarities) {
  const auto fields = mapped(R"("a":{"type":"text"},"b":{"type":"text","analyzer":"simple"})",
                             R"({"index.similarity.default":{"type":"BM25","k1":0.9,"b":0.4},
                                 "index.analysis.analyzer.default_search.type":"keyword"})");
  BOOST_TEST(fields->find("a")->similarity.bm25.k1 == 0.9F);
  BOOST_TEST(fields->find("a")->search_analyzer == fields->find_analyzer("default_search"));
  BOOST_TEST(fields->find("b")->search_analyzer == built_in_analyzer("simple"));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(documents)

BOOST_AUTO_TEST_CASE(values_are_coerced_to_their_fields) {
  const auto fields = mapped(R"("i":{"type":"integer","null_value":7},"h":{"type":"half_float"},
    "b":{"type":"boolean"},"d":{"type":"date"},"o.ip":{"type":"ip"},
    "t":{"type":"text","copy_to":"all","fields":{"k":{"type":"keyword","ignore_above":2}}},
    "all":{"type":"text"},"lax":{"type":"byte","ignore_malformed":true})");
  BOOST_TEST(values(*fields,
                    R"({"i":["12",[-3.7],null,"1e2"],"h":0.1,"b":["",true],"d":0,"o.ip":"::1"})") ==
             "0:i=12 0:i=-3 0:i=7 0:i=100 0:h=0.099975586 0:b=false 0:b=true "
             "0:d=1970-01-01T00:00:00.000Z 0:o.ip=::1 ");
  BOOST_TEST(values(*fields, R"({"t":["éé",1.50],"lax":128})") ==
             "0:t=éé 0:t.k=éé 0:all=éé 0:t=1.50 0:all=1.50 0:_ignored=lax 0:_ignored=t.k ");
}

BOOST_AUTO_TEST_CASE(a_document_that_does_not_fit_is_refused) {
  const auto fields = mapped(R"("l":{"type":"long"},"f":{"type":"float"},"k":{"type":"keyword"},
    "g":{"type":"text","position_increment_gap":2000000000},
    "t":{"type":"text","analyzer":"keyword"},"o":{"dynamic":"strict","properties":{"p":{"type":"object"}}})");
  const std::string immense = '"' + std::string(max_term_bytes + 1, 'x') + "\"}";
  for (const std::string& source : std::vector<std::string>{
           "[]", "{", R"({"l":"x"})", R"({"l":9223372036854775808})", R"({"l":true})",
           R"({"f":1e39})", R"({"g":["a","b","c","d"]})", R"({"k":{}})", R"({"k.x":1})",
           R"({"o":1})", R"({"_id":"1"})", R"({"":1})", R"({"a..b":1})", R"({"new":[1,"a"]})",
           R"({")" + std::string(100'000, '.') + R"(":1})", R"({"k":)" + immense,
           R"({"t":)" + immense})
    BOOST_TEST(failure([&] { return parsed(*fields, source); }) == "document_parsing_exception",
               source.substr(0, 40));
  BOOST_TEST(failure([&] { return parsed(*fields, R"({"o":{"p":{"x":1}}})"); }) ==
             "strict_dynamic_mapping_exception");
}

BOOST_AUTO_TEST_CASE(new_fields_get_the_type_of_their_values) {
  const auto fields = mapped(R"("n":{"type":"nested"},"off":{"type":"object","dynamic":false})");
  BOOST_TEST(
      grown(*fields, R"({"a.b":[null,1],"d":"2024-01-01","e":[],"f":1.0,"n":[{"x":true}],
                               "o":{},"off":{"x":1},"s":"2024"})") ==
      properties(
          R"("a":{"properties":{"b":{"type":"long"}}},"d":{"type":"date"},)"
          R"("f":{"type":"float"},"n":{"type":"nested","properties":{"x":{"type":"boolean"}}},)"
          R"("o":{"type":"object"},"off":{"type":"object","dynamic":"false"},)"
          R"("s":{"type":"text","fields":{"keyword":{"type":"keyword","ignore_above":256}}})"));
  BOOST_TEST(values(*fields, R"({"e":[],"z":null,"off":{"x":1}})").empty());
}

BOOST_AUTO_TEST_CASE(nested_documents_come_before_their_parents) {
  const auto fields =
      mapped(R"("r":{"type":"long"},"n":{"type":"nested","properties":{"a":{"type":"long"},
    "m":{"type":"nested","include_in_root":true,"properties":{"b":{"type":"long"}}}}})");
  constexpr auto source = R"({"r":0,"n":[{"a":1,"m":{"b":2}},{"a":3}]})";
  BOOST_TEST(parsed(*fields, source).nested_count == 3U);
  BOOST_TEST(values(*fields, source) ==
             "0:_nested_path=n.m 0:n.m.b=2 1:_nested_path=n 1:n.a=1 2:_nested_path=n 2:n.a=3 "
             "3:r=0 3:n.m.b=2 ");
}

BOOST_AUTO_TEST_CASE(stored_fields_and_the_source_follow_the_mapping) {
  const auto fields = mapping::create({}, R"({"_source":{"excludes":["s"]},"properties":{
    "s":{"type":"text","store":true},"n":{"type":"short","store":true}}})");
  const parsed_document document = parsed(*fields, R"({"s":"x","n":["1",2]})");
  BOOST_TEST(document.stored_fields == R"({"n":[1,2],"s":["x"]})");
  BOOST_TEST(document.filtered_source.value() == R"({"n":["1",2]})");
}

BOOST_AUTO_TEST_CASE(a_source_filter_keeps_the_paths_that_it_names) {
  const auto filtered = [](std::string_view filter) {
    return source_filter::from_json(json_document{filter}.root())
        .apply(R"({"a":{"b":1.0,"c":[{"d":1},{"e":2}]},"a.f":3,"ab":[]})");
  };
  BOOST_TEST(filtered(R"("a")") == R"({"a":{"b":1.0,"c":[{"d":1},{"e":2}]},"a.f":3})");
  BOOST_TEST(filtered(R"(["*.e","ab"])") == R"({"a":{"c":[{"e":2}]},"ab":[]})");
  BOOST_TEST(filtered(R"({"includes":"a","excludes":["a.*"]})") == R"({"a":{}})");
  BOOST_TEST(filtered(R"("a.b.z")") == "{}");
  BOOST_CHECK_THROW(filtered(R"({"nope":[]})"), error);
}

BOOST_AUTO_TEST_CASE(keys_order_as_their_values_and_read_back_from_a_sort) {
  const auto fields = mapped(R"("f":{"type":"float"},"d":{"type":"double"})");
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random{seed};
    std::cauchy_distribution<float> spread;
    const float first = spread(random);
    const float second = spread(random);
    BOOST_TEST_REQUIRE((float_key(first) < float_key(second)) == (first < second));
    BOOST_TEST_REQUIRE((double_key(first) < double_key(second)) == (first < second));
    for (const field_mapping* field : {fields->find("f"), fields->find("d")}) {
      const std::int64_t key = seed == 0 ? extreme_key(field->type, false)
                                         : parse_real_key(field->type, java_spelling(first));
      std::string printed;
      json_writer out{printed};
      write_sort_key(out, field->type, key);
      BOOST_TEST_REQUIRE(parse_sort_key(*field, json_document{printed}.root()) == key, printed);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(analyze_requests)

std::string analyzed(std::string_view body, const mapping* fields = nullptr) {
  fake_disk no_files;
  return answer_analyze_request(json_document{body}.root(), fields, word_folder{no_files, ""}, 3);
}

BOOST_AUTO_TEST_CASE(offsets_count_utf16_and_run_on_through_the_texts) {
  BOOST_TEST(
      analyzed(
          R"({"text":["𝐀 É","b"],"tokenizer":{"type":"whitespace"},"filter":["lowercase"]})") ==
      R"({"tokens":[{"token":"𝐀","start_offset":0,"end_offset":2,"type":"word","position":0},)"
      R"({"token":"é","start_offset":3,"end_offset":4,"type":"word","position":1},)"
      R"({"token":"b","start_offset":5,"end_offset":6,"type":"word","position":102}]})");
}

BOOST_AUTO_TEST_CASE(explaining_shows_each_stage_with_the_attributes_that_it_knows) {
  BOOST_TEST(analyzed(R"({"text":"&lt;","explain":true,"attributes":["Keyword"],
                         "char_filter":["html_strip"],"tokenizer":"keyword",
                         "filter":[{"type":"keyword_marker","keywords":"<"}]})") ==
             R"({"detail":{"custom_analyzer":true,)"
             R"("charfilters":[{"name":"html_strip","filtered_text":["<"]}],)"
             R"("tokenizer":{"name":"keyword","tokens":[)"
             R"({"token":"<","start_offset":0,"end_offset":4,"type":"word","position":0}]},)"
             R"("tokenfilters":[{"name":"__anonymous__keyword_marker","tokens":[)"
             R"({"token":"<","start_offset":0,"end_offset":4,"type":"word","position":0,)"
             R"("keyword":true}]}]}})");
}

BOOST_AUTO_TEST_CASE(a_field_lends_its_analyzer) {
  const auto fields =
      mapped(R"("k":{"type":"keyword","normalizer":"lowercase"},"n":{"type":"long"})");
  BOOST_TEST(analyzed(R"({"text":"A B","field":"k"})", fields.get())
                 .starts_with(R"({"tokens":[{"token":"a b")"));
  BOOST_CHECK_THROW(analyzed(R"({"text":"1","field":"n"})", fields.get()), error);
}

BOOST_AUTO_TEST_CASE(invalid_requests_and_too_many_tokens_are_refused) {
  for (const auto* body :
       {"{}", R"({"text":"a b c d"})", R"({"text":"a","nope":1})", R"({"text":"a","field":"f"})",
        R"({"text":"a","analyzer":"nope"})", R"({"text":"a","filter":["nope"]})",
        R"({"text":"a","analyzer":"simple","tokenizer":"letter"})"})
    BOOST_CHECK_THROW(analyzed(body), error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
