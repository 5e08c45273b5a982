#include <array>
#include <vector>

#include <fmt/format.h>
#include <boost/json/array.hpp>
#include <boost/json/object.hpp>

#include "tests/actors/search/cluster/fixtures.hpp"

namespace troupe {
namespace {

/// Thirty documents in `w`, searched through a node that holds none.
struct planted_cluster : four_nodes {
  planted_cluster() { plant(cluster, "w", 3, 1); }

  rest_answer post(std::string target, std::string body = "") {
    return front.call("POST", std::move(target), std::move(body));
  }
};

std::string names_in(const boost::json::value& phases) {
  std::string names;
  for (const boost::json::value& phase : phases.as_array())
    names += fmt::format("{} ", phase.at("name").as_string().c_str());
  return names;
}

BOOST_FIXTURE_TEST_SUITE(requests, planted_cluster)

BOOST_AUTO_TEST_CASE(a_query_looks_up_a_document_that_is_not_refreshed_yet) {
  BOOST_REQUIRE(post("/lists/_doc/1?routing=r", R"({"numbers":[3,4,99]})").ok());
  const auto terms = [](std::string_view index, int id) {
    return fmt::format(
        R"({{"terms":{{"n":{{"index":"{}","id":"{}","routing":"r","path":"numbers"}}}}}})", index,
        id);
  };
  const auto count = [this](const std::string& clause) {
    return post("/w/_count", fmt::format(R"({{"query":{}}})", clause));
  };
  BOOST_TEST(count(terms("lists", 1)).at("/count") == 2);
  BOOST_TEST(count(terms("lists", 2)).at("/count") == 0);
  BOOST_TEST(count(terms("none", 1)).status == 404);
  BOOST_REQUIRE(
      post("/w/_alias/listed", fmt::format(R"({{"filter":{}}})", terms("lists", 1))).ok());
  BOOST_TEST(post("/listed/_count").at("/count") == 2);
}

BOOST_AUTO_TEST_CASE(inner_hits_look_up_documents_too) {
  BOOST_REQUIRE(
      front.call("PUT", "/posts", R"({"mappings":{"properties":{"c":{"type":"nested"}}}})").ok());
  BOOST_REQUIRE(post("/posts/_doc/1?refresh", R"({"c":[{"t":"ash"},{"t":"oak"}]})").ok());
  BOOST_REQUIRE(post("/lists/_doc/1", R"({"trees":["oak"]})").ok());
  const rest_answer answer = post("/posts/_search", R"({"query":{"nested":{
      "path":"c","query":{"match_all":{}},"inner_hits":{"highlight":{"fields":{"c.t":{}},
      "highlight_query":{"terms":{"c.t":{"index":"lists","id":"1","path":"trees"}}}}}}}})");
  BOOST_TEST(answer.at("/hits/hits/0/inner_hits/c/hits/hits/1/highlight/c.t/0") == "<em>oak</em>");
}

BOOST_AUTO_TEST_CASE(a_looked_up_document_counts_once_for_each_use) {
  BOOST_REQUIRE(
      post("/lists/_doc/1", fmt::format(R"({{"n":3,"pad":"{}"}})", std::string(70'000, ' '))).ok());
  const auto count = [this](std::size_t uses) {
    const std::vector<std::string_view> clauses(
        uses, R"({"terms":{"n":{"index":"lists","id":"1","path":"n"}}})");
    return post("/w/_count", fmt::format(R"({{"query":{{"bool":{{"should":[{}]}}}}}})",
                                         fmt::join(clauses, ",")));
  };
  BOOST_TEST(count(10).at("/count") == 1);
  BOOST_TEST(count(1000).status == 400);
}

BOOST_AUTO_TEST_CASE(a_long_search_is_answered_or_refused_as_a_short_one_is) {
  const auto search = [this](std::string_view value) {
    return post("/w/_search", fmt::format(R"({{"query":{{"term":{{"n":"{}"}}}}{}}})", value,
                                          std::string(300'000, ' ')));
  };
  BOOST_TEST(search("3").at("/hits/total/value") == 1);
  BOOST_TEST(search("x").status == 400);
}

BOOST_AUTO_TEST_CASE(a_profile_has_each_phase_and_each_shards_part_in_it) {
  const rest_answer answer = post("/w/_search?search_type=dfs_query_then_fetch&size=30", R"({
      "profile":true,"query":{"match":{"text":"oak"}},
      "collapse":{"field":"n","total_groups":true,"inner_hits":{"name":"a"}}})");
  BOOST_TEST(names_in(answer.at("/profile/phases")) == "plan dfs groups query fetch expand ");
  const boost::json::value shards = answer.at("/profile/shards");
  BOOST_TEST(shards.as_array().size() == 3);
  for (const boost::json::value& shard : shards.as_array()) {
    BOOST_TEST(names_in(shard.at("phases")) == "dfs groups query fetch ");
    BOOST_TEST(shard.at("wait_in_nanos").as_int64() > 0);
    BOOST_TEST(shard.at("documents_examined").as_int64() > 0);
    BOOST_TEST(&cluster.with_id(shard.at("node_id").as_string().c_str()) != &front);
  }
  BOOST_TEST(answer.at("/profile/shards/0/searches/0/query/0/description") == "text:oak");
  BOOST_TEST(post("/w/_search").at("/profile").is_null());
}

BOOST_AUTO_TEST_CASE(an_explanation_gives_the_score_of_a_search_or_says_why_not) {
  const std::string oaks = R"({"query":{"match":{"text":"oak"}}})";
  const rest_answer best = post("/w/_search?preference=_primary", oaks);
  const rest_answer matched = post(fmt::format("/w/_explain/{}?preference=_primary",
                                               best.at("/hits/hits/0/_id").as_string().c_str()),
                                   oaks);
  BOOST_TEST(matched.at("/matched") == true);
  BOOST_TEST(text_at(matched, "/explanation/value") == text_at(best, "/hits/max_score"));
  const rest_answer other = post("/w/_explain/1?q=text:oak&_source=n&stored_fields=kind");
  BOOST_TEST(other.at("/matched") == false);
  BOOST_TEST(text_at(other, "/get/_source") + text_at(other, "/get/fields") ==
             R"({"n":1}{"kind":["k1"]})");
  BOOST_TEST(post("/w/_explain/none", oaks).body ==
             R"({"_index":"w","_id":"none","matched":false})");
  BOOST_TEST(mentions(post("/w/_explain/1"), "query is missing"));
}

BOOST_AUTO_TEST_CASE(options_reach_the_shards_of_other_nodes) {
  plant(cluster, "v", 1, 0, 50, 51);
  const std::string rescore = R"({"size":1,"rescore":{"window_size":30,"query":{
      "rescore_query":{"constant_score":{"filter":{"term":{"n":29}},"boost":4,"_name":"r"}}}}})";
  const std::vector<std::array<std::string, 4>> cases{
      {"/w/_count?terminate_after=2", "", "/count", "6"},
      {"/w/_count?terminate_after=2", "", "/terminated_early", "true"},
      {"/w/_search?terminate_after=30", "", "/terminated_early", "false"},
      {"/w/_count?q=text:oak&min_score=100", "", "/count", "0"},
      {"/w/_search", rescore, "/hits/hits/0/_id", R"("29")"},
      {"/w/_search", rescore, "/hits/hits/0/matched_queries", R"(["r"])"},
      {"/_search", R"({"indices_boost":[{"v":2},{"*":1.5}]})", "/hits/hits/0/_id", R"("50")"},
      {"/w/_search?typed_keys&suggest_field=text&suggest_text=oakk", "",
       "/suggest/term#text/0/options/0/text", R"("oak")"},
      {"/w/_search?suggest_field=text&suggest_text=oakk", "", "/hits/total/value", "0"},
      {"/w/_search",
       R"({"rescore":{"window_size":10001,"query":{"rescore_query":{"match_all":{}}}}})", "/status",
       "400"},
  };
  for (const auto& [target, body, pointer, expected] : cases)
    BOOST_TEST(text_at(post(target, body), pointer) == expected, target << body);
}

BOOST_AUTO_TEST_CASE(a_cluster_can_refuse_expensive_queries) {
  const std::string pattern = R"({"query":{"regexp":{"text":"o.k"}}})";
  BOOST_TEST(post("/w/_count", pattern).at("/count") == 10);
  front.expect("PUT", "/_cluster/settings",
               R"({"transient":{"search.allow_expensive_queries":false}})");
  BOOST_TEST(mentions(post("/w/_count", pattern), "search.allow_expensive_queries"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
