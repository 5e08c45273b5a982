#include <boost/test/unit_test.hpp>
#include <string>
#include <utility>
#include <vector>

#include "engine/mapping/field_capabilities.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/flattened.hpp"
#include "engine/mapping/source_path.hpp"
#include "engine/mapping/value_format.hpp"
#include "tests/engine/mapping/fixtures.hpp"

namespace troupe {
namespace {

constexpr std::string_view every_type = R"(
  "alias":{"type":"alias","path":"scaled"}, "constant":{"type":"constant_keyword","value":"a"},
  "count":{"type":"token_count","analyzer":"standard","null_value":9},
  "days":{"type":"date_range","format":"yyyy-MM-dd"},
  "flat":{"type":"flattened","depth_limit":2,"ignore_above":3,"null_value":"-"},
  "french":{"type":"date","format":"E d MMM yyyy","locale":"fr"}, "hosts":{"type":"ip_range"},
  "nanos":{"type":"date_nanos"}, "note":{"type":"match_only_text"},
  "place":{"type":"geo_point","fields":{"hash":{"type":"keyword"}}},
  "scaled":{"type":"scaled_float","scaling_factor":10}, "span":{"type":"integer_range"},
  "text":{"type":"text","index_prefixes":{},"index_phrases":true},
  "typed":{"type":"search_as_you_type"}, "unsigned":{"type":"unsigned_long"},
  "wild":{"type":"wildcard"})";

std::string names_of(const std::vector<const field_mapping*>& fields) {
  std::string names;
  for (const field_mapping* field : fields)
    names += field->name + ' ';
  return names;
}

BOOST_AUTO_TEST_SUITE(field_types)

BOOST_AUTO_TEST_CASE(every_type_prints_a_mapping_that_reads_back) {
  const auto fields = mapped(every_type);
  BOOST_TEST(mapping::create({}, fields->json())->json() == fields->json());
  BOOST_TEST(fields->merge(fields->json())->json() == fields->json());
  BOOST_TEST(fields->json().find(R"("index_prefixes":{"min_chars":2,"max_chars":5})") !=
             std::string::npos);
}

BOOST_AUTO_TEST_CASE(each_type_indexes_its_values) {
  const auto fields = mapped(every_type);
  for (const auto& [source, indexed] : {
           std::pair{R"({"scaled":[1.26,"-0.25",""]})", "0:scaled=1.3 0:scaled=-0.2 "},
           {R"({"unsigned":[18446744073709551615,"1e1"]})",
            "0:unsigned=18446744073709551615 0:unsigned=10 "},
           {R"({"nanos":"2024-01-01T00:00:00.000000001Z"})",
            "0:nanos=2024-01-01T00:00:00.000000001Z "},
           {R"({"french":"mer. 6 déc. 2000"})", "0:french=mer. 6 déc. 2000 "},
           {R"({"count":["one, two","",null]})", "0:count=2 0:count=0 0:count=9 "},
           {R"({"constant":"a"})", ""},
           {R"({"span":{"gt":1}})", "0:span._lower=2 0:span._upper=2147483647 "},
           {R"({"days":{"gte":"2024-01-31||+1M","lt":"2024-04-01"}})",
            "0:days._lower=2024-02-29 0:days._upper=2024-03-31 "},
           {R"({"hosts":"10.0.0.0/30"})", "0:hosts._lower=10.0.0.0 0:hosts._upper=10.0.0.3 "},
           {R"({"flat":{"a":{"b":[1,"long"]}},"flat.c":null})",
            R"(0:flat=1 0:flat._keyed=a.b\u00001 0:flat=- 0:flat._keyed=c\u0000- )"},
           {R"({"place":[-71.34,41.12]})", "0:place= 0:place.hash=drm3btev3e86 "},
       })
    BOOST_TEST(values(*fields, source) == indexed);
}

BOOST_AUTO_TEST_CASE(a_value_that_its_type_cannot_hold_is_refused) {
  const auto fields = mapped(every_type);
  for (const char* source :
       {R"({"alias":1})", R"({"constant":"b"})", R"({"constant":null})", R"({"unsigned":-1})",
        R"({"unsigned":18446744073709551616})", R"({"unsigned":1.5})", R"({"nanos":"1969"})",
        R"({"scaled":"NaN"})", R"({"span":1})", R"({"span":{"gte":2,"lt":2}})",
        R"({"span":{"from":1}})", R"({"days":{"gte":"now"}})", R"({"hosts":"10.0.0.1"})",
        R"({"flat":1})", R"({"flat":{"a":{"b":{"c":1}}}})", R"({"flat":{"\u0000":1}})",
        R"({"place":"91,0"})"})
    BOOST_TEST(failure([&] { return parsed(*fields, source); }) == "document_parsing_exception",
               source);
}

BOOST_AUTO_TEST_CASE(invalid_parameters_are_refused) {
  for (const char* field :
       {R"({"type":"alias"})", R"({"type":"alias","path":"a"})", R"({"type":"alias","path":"x"})",
        R"({"type":"alias","path":"b"},"b":{"type":"alias","path":"c"},"c":{"type":"ip"})",
        R"({"type":"alias","path":"n.b"},"n":{"type":"nested","properties":{"b":{"type":"ip"}}})",
        R"({"type":"scaled_float"})", R"({"type":"scaled_float","scaling_factor":0})",
        R"({"type":"token_count"})", R"({"type":"text","index_prefixes":{"max_chars":20}})",
        R"({"type":"text","index_phrases":true,"index_options":"freqs"})",
        R"({"type":"text","index_prefixes":{},"fields":{"_index_prefix":{"type":"text"}}})",
        R"({"type":"search_as_you_type","max_shingle_size":5})", R"({"type":"dense_vector"})",
        R"({"type":"flattened","fields":{}})", R"({"type":"date","locale":"zz"})"})
    BOOST_TEST(failure([&] { return mapped(fmt::format(R"("a":{})", field)); }) ==
                   "mapper_parsing_exception",
               field);
}

BOOST_AUTO_TEST_CASE(names_lead_through_aliases_and_into_flattened_fields) {
  const auto fields = mapped(every_type);
  BOOST_TEST(fields->find("alias") == fields->find("scaled"));
  BOOST_TEST(fields->find("flat.a.b")->term_prefix == std::string("a.b\0", 4));
  BOOST_TEST(fields->find("flat.a.b") == fields->find("flat.a.b"));
  BOOST_TEST(names_of(fields->matching("*al*")) == "scaled ");
  BOOST_TEST(names_of(fields->matching("t*")) ==
             "text typed typed._2gram typed._3gram typed._index_prefix ");
}

BOOST_AUTO_TEST_CASE(the_keys_that_requests_ask_for_do_not_pile_up) {
  const auto fields = mapped(R"("flat":{"type":"flattened"})");
  const auto long_key = [](int number) { return fmt::format("flat.{:100000}", number); };
  for (int request = 0; request < 400; ++request)
    BOOST_TEST_REQUIRE(mapping_for_request(fields)->find(long_key(request))->indexed);
  const auto greedy = mapping_for_request(fields);
  for (int key = 0; key < 400; ++key)
    static_cast<void>(greedy->find(long_key(key)));
  BOOST_TEST(greedy->find(long_key(400))->extras->is_past_key_limit);
  BOOST_TEST(mapping_for_request(fields)->find(long_key(400))->indexed);
}

BOOST_AUTO_TEST_CASE(the_first_document_gives_a_constant_its_value) {
  const auto fields = mapped(R"("o.c":{"type":"constant_keyword","meta":{"a":"b"}})");
  const auto set = mapping::create({}, grown(*fields, R"({"o":{"c":"x"}})"));
  BOOST_TEST(set->json() ==
             mapped(R"("o.c":{"type":"constant_keyword","value":"x","meta":{"a":"b"}})")->json());
  BOOST_TEST(failure([&] { return set->merge(grown(*fields, R"({"o.c":"y"})")); }) ==
             "illegal_argument_exception");
}

BOOST_AUTO_TEST_CASE(settings_choose_the_similarity) {
  const auto fields =
      mapped(R"("a":{"type":"text"},"b":{"type":"text","similarity":"boolean"})",
             R"({"index.similarity.default":{"type":"classic","discount_overlaps":false}})");
  BOOST_CHECK(fields->find("a")->similarity.kind == similarity_kind::classic);
  BOOST_TEST(!fields->find("a")->similarity.discount_overlaps);
  BOOST_CHECK(fields->find("b")->similarity.kind == similarity_kind::boolean);
  BOOST_CHECK_THROW(mapped("", R"({"index.similarity.a":{"type":"classic","k1":1}})"), error);
}

BOOST_AUTO_TEST_CASE(nested_documents_keep_their_stored_fields) {
  const auto fields = mapped(
      R"("a":{"type":"long","store":true},
         "n":{"type":"nested","properties":{"b":{"type":"ip","store":true}}})");
  BOOST_TEST(parsed(*fields, R"({"n":[{},{"b":"::1"}],"a":1})").stored_fields ==
             R"({"a":[1],"_nested":{"1":{"n.b":["::1"]}}})");
}

BOOST_AUTO_TEST_CASE(a_decimal_pattern_rounds_the_exact_value) {
  const auto fields = mapped(R"("d":{"type":"double"})");
  std::string printed;
  json_writer out{printed};
  for (const double number : {0.15, 0.25, 0.45, -1234.56})
    value_format{*fields->find("d"), "#,##0.0"}.write_key(out, double_key(number));
  BOOST_TEST(printed == R"("0.1","0.2","0.5","-1,234.6")");
}

BOOST_AUTO_TEST_CASE(a_path_leads_through_arrays_and_dotted_names) {
  const json_document source{R"({"a":[{"b":[1,null]},{"b":{"c":0}}],"a.b":2,"ab":0})"};
  std::string found;
  for (const json_value* scalar : scalars_at(source.root(), "a.b"))
    found += scalar->text();
  BOOST_TEST(found == "12");
}

BOOST_AUTO_TEST_CASE(capabilities_name_the_indices_that_differ) {
  const auto first = mapped(R"("o.a":{"type":"wildcard","meta":{"unit":"s"}},"b":{"type":"ip"})");
  const auto second = mapped(R"("o.a":{"type":"keyword","doc_values":false})");
  const std::vector<named_mapping> indices{{"1", first.get()}, {"2", second.get()}};
  BOOST_TEST(
      describe_capabilities({.fields = {"*a"}}, indices) ==
      R"({"indices":["1","2"],"fields":{"o":{"object":{"type":"object","metadata_field":false,)"
      R"("searchable":false,"aggregatable":false}},"o.a":{"keyword":{"type":"keyword",)"
      R"("metadata_field":false,"searchable":true,"aggregatable":false,)"
      R"("non_aggregatable_indices":["2"],"meta":{"unit":["s"]}}}}})");
  BOOST_TEST(
      describe_capabilities({{"*"}, {"ip"}, {"-metadata"}, true}, indices) ==
      R"({"indices":["1","2"],"fields":{"b":{"ip":{"type":"ip","metadata_field":false,)"
      R"("searchable":true,"aggregatable":true,"indices":["1"]},"unmapped":{"type":"unmapped",)"
      R"("metadata_field":false,"searchable":false,"aggregatable":false,"indices":["2"]}}}})");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(dynamic_templates)

std::shared_ptr<const mapping> with_templates(std::string_view templates) {
  return mapping::create({}, fmt::format(R"({{"dynamic_templates":[{}]}})", templates));
}

struct templated {
  const char* templates;
  const char* source;
  const char* members;
};

BOOST_AUTO_TEST_CASE(the_first_template_that_matches_maps_a_new_field) {
  for (
      const templated& each : std::vector<templated>{
          {R"({"a":{"match":["x*","y"],"unmatch":"*z","mapping":{"type":"short"}}},
               {"b":{"unmatch_mapping_type":"object","mapping":{"store":true}}})",
           R"({"x":1,"xz":1.5,"o":{"y":2}})",
           R"("x":{"type":"short"},"xz":{"type":"float","store":true},"o.y":{"type":"short"})"},
          {R"({"a":{"match_pattern":"regex","path_match":"o\\..+",
                     "mapping":{"type":"text","analyzer":"{name}"}}})",
           R"({"o.simple":"x"})", R"("o.simple":{"type":"text","analyzer":"simple"})"},
          {R"({"a":{"match_mapping_type":"object","mapping":{"type":"nested"}}})",
           R"({"a.b":[{"c":1}]})",
           R"("a":{"type":"nested","properties":{"b":{"type":"nested","properties":{
               "c":{"type":"long"}}}}})"},
          {R"({"a":{"match":"f","mapping":{"type":"flattened"}}},
               {"b":{"match":"p","mapping":{"type":"geo_point"}}})",
           R"({"f":{"a":1},"p":[1,2]})", R"("f":{"type":"flattened"},"p":{"type":"geo_point"})"},
          {R"({"a":{"match":"a","mapping":{"copy_to":"all"}}},{"named":{"mapping":{"type":"ip"}}})",
           R"({"a":1})", R"("a":{"type":"long","copy_to":"all"},"all":{"type":"long"})"},
      }) {
    const auto fields = with_templates(each.templates);
    BOOST_TEST(grown(*fields, each.source) == fields->merge(properties(each.members))->json());
  }
}

BOOST_AUTO_TEST_CASE(a_template_that_can_map_nothing_is_refused) {
  for (const char* templates :
       {"{}", R"({"a":{"match":"*"}})", R"({"a":{"match":"*","mapping":{"type":"nope"}}})",
        R"({"a":{"match_mapping_type":"text","mapping":{}}})", R"({"a":{"nope":1,"mapping":{}}})",
        R"({"a":{"match_mapping_type":"long","mapping":{"analyzer":"simple"}}})",
        R"({"a":{"match_pattern":"regex","match":"*","mapping":{}}})"})
    BOOST_TEST(failure([&] { return with_templates(templates); }) == "mapper_parsing_exception",
               templates);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
