#include <boost/test/unit_test.hpp>

#include "tests/actors/gateway/node_fixture.hpp"

namespace troupe {
namespace {

/// Six documents on three shards. Each has its number `n` as its id.
struct with_documents : node_fixture {
  with_documents() {
    call("PUT", "/w", R"({"settings":{"number_of_shards":3},"mappings":{"properties":{
        "n":{"type":"long"},"text":{"type":"text"}}},"aliases":{
        "low":{"filter":{"range":{"n":{"lt":2}}}},"high":{"filter":{"range":{"n":{"gt":4}}}}}})");
    for (int n = 0; n < 6; ++n)
      call("PUT", fmt::format("/w/_doc/{}?refresh", n),
           fmt::format(R"({{"n":{},"text":"oak"}})", n));
  }

  std::string post(std::string target, std::string body = "") {
    return call("POST", std::move(target), std::move(body)).body;
  }
};

BOOST_FIXTURE_TEST_SUITE(search_endpoints, with_documents)

BOOST_AUTO_TEST_CASE(the_url_overrides_the_body) {
  BOOST_TEST(post("/w/_search?sort=n:desc&from=1&size=1&_source_excludes=text&version&"
                  "rest_total_hits_as_int&filter_path=hits",
                  R"({"size":4,"_source":false})") ==
             R"({"hits":{"total":6,"max_score":null,"hits":[{"_index":"w","_id":"4","_version":1,)"
             R"("_score":null,"_source":{"n":4},"sort":[4]}]}})");
}

BOOST_AUTO_TEST_CASE(the_best_score_is_tracked_past_the_last_page) {
  BOOST_TEST(post("/w/_search?filter_path=hits.max_score",
                  R"({"sort":"n","search_after":[9],"track_scores":true})") ==
             R"({"hits":{"max_score":1.0}})");
}

BOOST_AUTO_TEST_CASE(aliases_filter_unless_the_index_is_named_too) {
  BOOST_TEST(post("/low/_count?filter_path=count") == R"({"count":2})");
  BOOST_TEST(post("/low,high/_count?filter_path=count") == R"({"count":3})");
  BOOST_TEST(post("/low,w/_count?filter_path=count") == R"({"count":6})");
}

BOOST_AUTO_TEST_CASE(routing_and_preference_choose_shards) {
  BOOST_TEST(contains(post("/w/_search?routing=a"), R"("_shards":{"total":1,)"));
  BOOST_TEST(contains(post("/w/_search?preference=_shards:0,2%7C_local"), R"({"total":2,)"));
  BOOST_TEST(contains(post("/none*/_search"), R"("_shards":{"total":0,)"));
}

BOOST_AUTO_TEST_CASE(an_index_can_make_global_statistics_its_default) {
  const std::string scores = "/w/_search?filter_path=hits.hits._score";
  const std::string oaks = R"({"query":{"match":{"text":"oak"}}})";
  const std::string local = post(scores, oaks);
  const std::string global = post(scores + "&search_type=dfs_query_then_fetch", oaks);
  BOOST_TEST(local != global);
  call("PUT", "/w/_settings", R"({"index.search.default_type":"dfs_query_then_fetch"})");
  BOOST_TEST(post(scores, oaks) == global);
  BOOST_TEST(post(scores + "&search_type=query_then_fetch", oaks) == local);
}

BOOST_AUTO_TEST_CASE(blocks_and_limits_of_the_index_hold) {
  call("PUT", "/w/_settings", R"({"index.max_result_window":3})");
  BOOST_TEST(call("POST", "/w/_search?size=3").status == 200);
  BOOST_TEST(contains(post("/w/_search?size=4"), "search_phase_execution_exception"));
  call("PUT", "/w/_settings", R"({"index.blocks.read":true})");
  BOOST_TEST(call("POST", "/w/_count").status == 403);
}

BOOST_AUTO_TEST_CASE(a_parameter_that_is_wrong_is_named) {
  BOOST_TEST(contains(post("/w/_search?df=text"), "[df] needs the parameter [q]"));
  BOOST_TEST(contains(post("/w/_search?suggest_text=oak"), "missing 'suggest_field'"));
  BOOST_TEST(contains(post("/w/_search?batched_reduce_size=1"), "batchedReduceSize must be >= 2"));
  BOOST_TEST(contains(post("/w/_search?preference=_near"), "no Preference for [_near]"));
  BOOST_TEST(contains(post("/w/_count", R"({"size":1})"), "request does not support [size]"));
}

BOOST_AUTO_TEST_CASE(the_searches_of_an_msearch_fail_alone_unless_a_line_is_malformed) {
  BOOST_TEST(post("/w/_msearch?filter_path=responses.status,responses.hits.total.value",
                  "\n{}\n{\"index\":\"none\"}\n{}\n{\"index\":[\"low\"]}\r\n{}\r\n"
                  "{}\n{\"sort\":\"text\"}\n") ==
             R"({"responses":[{"hits":{"total":{"value":6}},"status":200},{"status":404},)"
             R"({"hits":{"total":{"value":2}},"status":200},{"status":400}]})");
  for (const char* lines : {"", "\n", "{}\n{}", "{}\n", "{\"x\":1}\n{}\n", "{}\n{\"x\":1}\n"})
    BOOST_TEST(call("POST", "/w/_msearch", lines).status == 400, lines);
}

BOOST_AUTO_TEST_CASE(a_client_that_hangs_up_cancels_its_search) {
  jobs.hold(job_kind::search);
  for (const auto& [target, body] : {std::pair{"/w/_search?routing=a&size=10000", ""},
                                     {"/w/_msearch?routing=a", "{}\n{\"size\":10000}\n"}}) {
    const awaited<http_response> answer;
    const auto pending = running.api().handle(make("POST", target, body), answer.next());
    settle();
    BOOST_REQUIRE(!answer.ready());
    pending.lock()->hang_up();
    settle();
    BOOST_TEST(contains(answer.result().value().body, "task_cancelled_exception"));
  }
  jobs.release(job_kind::search);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
