#include "engine/query/query_parser.hpp"

#include <boost/test/unit_test.hpp>
#include <limits>
#include <random>
#include <string>

#include "engine/base/date_format.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/query/minimum_should_match.hpp"

namespace troupe {
namespace {

constexpr std::int64_t greatest = std::numeric_limits<std::int64_t>::max();

struct shop {
  [[nodiscard]] query parse(std::string_view json) const {
    return parse_query(json_document{json}.root(), *fields, {instant("2024-03-15T12:00"), "shop"});
  }

  [[nodiscard]] std::string failure(std::string_view json) const {
    try {
      static_cast<void>(parse(json));
    } catch (const error& refusal) {
      return refusal.type();
    }
    return "none";
  }

  [[nodiscard]] query term(std::string_view field, std::string text, float boost = 1) const {
    return {term_query{fields->find(field), std::move(text)}, boost};
  }

  [[nodiscard]] query keys(std::string_view field, std::vector<key_range> ranges) const {
    return {number_query{fields->find(field), std::move(ranges)}};
  }

  static std::int64_t instant(std::string_view text) { return date_format::standard().parse(text); }

  std::shared_ptr<const mapping> fields = mapping::create({}, R"({"properties":{
    "title":{"type":"text"}, "tag":{"type":"keyword","normalizer":"lowercase"},
    "count":{"type":"long"}, "price":{"type":"float"}, "at":{"type":"date"}, "host":{"type":"ip"},
    "sold":{"type":"boolean"}, "rate":{"type":"half_float"}, "note":{"type":"text","index":false},
    "size.width":{"type":"long"}, "size.height":{"type":"long"}}})");
};

BOOST_FIXTURE_TEST_SUITE(query_parser, shop)

BOOST_AUTO_TEST_CASE(match_analyzes_its_text_and_combines_the_terms) {
  BOOST_CHECK(parse(R"({"match":{"title":{"query":"Lamp!","boost":2}}})") ==
              term("title", "lamp", 2));
  const std::vector<query> terms{term("title", "red"), term("title", "lamp")};
  BOOST_CHECK((parse(R"({"match":{"title":{"query":"Red lamp","operator":"AND"}}})") ==
               query{bool_query{terms, {}, {}, {}}}));
  BOOST_CHECK((parse(R"({"match":{"title":{"query":"Red lamp","minimum_should_match":"100%"}}})") ==
               query{bool_query{{}, {}, terms, {}, 2}}));
  BOOST_CHECK((parse(R"({"match_phrase":{"title":"Red, lamp"}})") ==
               query{phrase_query{fields->find("title"), {{"red", 0}, {"lamp", 1}}}}));
  BOOST_CHECK(parse(R"({"match":{"title":"..."}})") == query{});
  BOOST_CHECK(parse(R"({"match":{"title":{"query":"","zero_terms_query":"all"}}})") ==
              query{match_all_query{}});
}

BOOST_AUTO_TEST_CASE(a_value_takes_the_form_of_its_field) {
  BOOST_CHECK(parse(R"({"match":{"tag":"New York"}})") == term("tag", "new york"));
  BOOST_CHECK(parse(R"({"term":{"title":"Lamp"}})") == term("title", "Lamp"));
  BOOST_CHECK(parse(R"({"term":{"sold":true}})") == term("sold", "T"));
  BOOST_CHECK(parse(R"({"terms":{"count":["9007199254740993",1.5,2e0]}})") ==
              keys("count", {{9007199254740993, 9007199254740993}, {2, 2}}));
  BOOST_CHECK(parse(R"({"term":{"price":0.1}})") ==
              keys("price", {{float_key(0.1F), float_key(0.1F)}}));
  BOOST_CHECK(parse(R"({"term":{"at":"2024-03-01"}})") ==
              keys("at", {{instant("2024-03-01"), instant("2024-03-02") - 1}}));
  BOOST_CHECK((parse(R"({"term":{"host":"10.0.0.0/8"}})") ==
               query{term_range_query{
                   fields->find("host"), std::string{ip_address::parse("10.0.0.0").bytes()},
                   std::string{ip_address::parse("10.255.255.255").bytes()} + '\0'}}));
  BOOST_CHECK((parse(R"({"ids":{"values":["a",1]}})") ==
               query{term_set_query{fields->find("_id"), {"a", "1"}}}));
  BOOST_CHECK(parse(R"({"term":{"_index":"sh*"}})") == query{match_all_query{}});
  BOOST_CHECK(parse(R"({"term":{"unmapped":1}})") == query{});
}

BOOST_AUTO_TEST_CASE(a_decimal_range_holds_exactly_the_integers_within_it) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random{seed};
    const double lower = (static_cast<int>(random() % 25) - 12) / 4.0;
    const double upper = (static_cast<int>(random() % 25) - 12) / 4.0;
    const bool closed = random() % 2 == 0;
    const query parsed = parse(fmt::format(R"({{"range":{{"count":{{"gt{0}":{1},"lt{0}":{2}}}}}}})",
                                           closed ? "e" : "", lower, upper));
    const auto& ranges = std::get<number_query>(parsed.node).ranges;
    for (int value = -4; value <= 4; ++value)
      BOOST_TEST_REQUIRE(
          (!ranges.empty() && value >= ranges[0].min && value <= ranges[0].max) ==
              (closed ? value >= lower && value <= upper : value > lower && value < upper),
          "seed " << seed);
  }
  BOOST_CHECK(parse(R"({"range":{"count":{"gt":9223372036854775807}}})") == keys("count", {}));
  BOOST_CHECK(parse(R"({"range":{"count":{"from":0,"to":1e30}}})") ==
              keys("count", {{0, greatest}}));
}

BOOST_AUTO_TEST_CASE(a_half_float_term_is_rounded_but_a_bound_is_not) {
  const std::int64_t rounded = float_key(0.099975586F);
  BOOST_CHECK(parse(R"({"term":{"rate":0.1}})") == keys("rate", {{rounded, rounded}}));
  BOOST_CHECK(parse(R"({"range":{"rate":{"gte":0.1}}})") ==
              keys("rate", {{float_key(0.1F), greatest}}));
}

BOOST_AUTO_TEST_CASE(a_bound_too_large_for_a_float_lies_beyond_every_value) {
  const auto key = [](bool is_upper) { return extreme_key(field_type::float32, is_upper); };
  BOOST_CHECK(parse(R"({"range":{"rate":{"gte":-1e300,"lte":1e39}}})") ==
              keys("rate", {{key(false), key(true)}}));
}

BOOST_AUTO_TEST_CASE(a_date_range_rounds_away_from_what_it_excludes) {
  BOOST_CHECK(parse(R"({"range":{"at":{"gt":"now-1M/M","lte":"now/d","time_zone":"+01:00"}}})") ==
              keys("at", {{instant("2024-02-29T23:00"), instant("2024-03-15T23:00") - 1}}));
  BOOST_CHECK(parse(R"({"range":{"at":{"gte":2024}}})") == keys("at", {{2024, greatest}}));
  BOOST_CHECK(parse(R"({"range":{"at":{"gte":2024,"format":"yyyy"}}})") ==
              keys("at", {{instant("2024"), greatest}}));
}

BOOST_AUTO_TEST_CASE(an_object_exists_if_any_of_its_fields_does) {
  const std::vector<query> leaves{{exists_query{fields->find("size.height")}},
                                  {exists_query{fields->find("size.width")}}};
  BOOST_CHECK((parse(R"({"exists":{"field":"size"}})") ==
               query{constant_score_query{{{bool_query{{}, {}, leaves, {}}}}}}));
}

BOOST_AUTO_TEST_CASE(a_bool_without_positive_clauses_starts_from_all_documents) {
  BOOST_CHECK(parse(R"({"bool":{"must":[]}})") == query{match_all_query{}});
  BOOST_CHECK((parse(R"({"bool":{"must_not":{"term":{"tag":"a"}},"minimum_should_match":1}})") ==
               query{bool_query{{}, {{match_all_query{}}}, {}, {term("tag", "a")}}}));
}

BOOST_AUTO_TEST_CASE(minimum_should_match_has_counts_shares_and_conditions) {
  BOOST_TEST(minimum_should_match("7", 5) == 7U);
  BOOST_TEST(minimum_should_match("-2", 5) == 3U);
  BOOST_TEST(minimum_should_match("75%", 5) == 3U);
  BOOST_TEST(minimum_should_match("-25%", 5) == 4U);
  BOOST_TEST(minimum_should_match("2<-25% 9<-3", 2) == 2U);
  BOOST_TEST(minimum_should_match("2 < -25% 9<-3", 8) == 6U);
  BOOST_TEST(minimum_should_match("2<-25% 9<-3", 10) == 7U);
}

BOOST_AUTO_TEST_CASE(a_malformed_query_is_refused_without_a_mapping) {
  std::string deep = R"({"match_all":{}})";
  for (int level = 0; level < 30; ++level)
    deep = fmt::format(R"({{"bool":{{"must":{}}}}})", deep);
  for (const char* json :
       {"{}", R"({"nope":{}})", R"({"match":{"a":{"query":"x","nope":1}}})",
        R"({"match":{"a":1,"b":2}})", R"({"match":{"a":{"query":"x","fuzziness":"some"}}})",
        R"({"match_phrase":{"a":{"query":"x","slop":-1}}})", R"({"term":{"a":[1]}})",
        R"({"terms":{"a":[null]}})", R"({"range":{"a":{"time_zone":"x"}}})",
        R"({"match_all":{"boost":-1}})", R"({"bool":{"minimum_should_match":"2<"}})",
        R"({"bool":{"filter":[{"exists":{}}]}})", R"({"constant_score":{}})", deep.c_str()})
    BOOST_CHECK_THROW(check_query(json_document{json}.root()), error);
}

BOOST_AUTO_TEST_CASE(a_query_that_does_not_fit_the_mapping_fails_on_the_shard) {
  BOOST_TEST(failure(R"({"match":{"count":"many"}})") == "query_shard_exception");
  BOOST_TEST(failure(R"({"match":{"count":{"query":"many","lenient":true}}})") == "none");
  BOOST_TEST(failure(R"({"match":{"note":"x"}})") == "query_shard_exception");
  BOOST_TEST(failure(R"({"range":{"at":{"gt":"soon"}}})") == "parse_exception");
  std::string words;
  for (int count = 0; count < 5000; ++count)
    words += "a ";
  BOOST_TEST(failure(R"({"match":{"title":")" + words + "\"}}") == "query_shard_exception");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
