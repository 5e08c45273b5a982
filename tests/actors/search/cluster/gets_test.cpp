#include "tests/actors/search/cluster/fixtures.hpp"

namespace troupe {
namespace {

BOOST_FIXTURE_TEST_SUITE(gets, four_nodes)

BOOST_AUTO_TEST_CASE(a_node_without_the_shard_answers_as_one_with_it) {
  plant(cluster, "w", 1, 1);
  for (const char* target :
       {"/w/_doc/3", "/w/_doc/none", "/w/_doc/3?_source_excludes=text&stored_fields=kind",
        "/w/_doc/3?stored_fields=", "/w/_doc/3?_source=false", "/w/_doc/3?version=9",
        "/w/_source/3?_source=n", "/w/_source/none"}) {
    simulated_node& holder = cluster.primary_of("w", 0);
    holder.call("GET", target);  // It then has a lease, and so answers the next on the spot.
    const rest_answer expected = holder.call("GET", target);
    const rest_answer answer = front.call("GET", target);
    BOOST_TEST(answer.status == expected.status, target);
    BOOST_TEST(answer.body == expected.body);
  }
  BOOST_TEST(front.call("GET", "/w/_source/3?_source=n").body == R"({"n":3})");
  BOOST_TEST(front.call("GET", "/w/_doc/3?version=9").at("/error/shard") == "0");
}

BOOST_AUTO_TEST_CASE(an_mget_keeps_its_order_and_each_document_fails_alone) {
  plant(cluster, "w", 6, 0);
  std::string body = R"({"docs":[{"_index":"none","_id":"0"})";
  for (int n = 1; n < 150; ++n)
    body += fmt::format(R"(,{{"_id":"{}"}})", n % 30);
  body += "]}";
  for (simulated_node& node : cluster) {
    const rest_answer answer = node.call("POST", "/w/_mget", body);
    BOOST_TEST(answer.at("/docs/0/error/type") == "index_not_found_exception");
    for (const int n : {1, 2, 3, 4, 5, 77, 149})
      BOOST_TEST(answer.at(fmt::format("/docs/{}/_source/n", n)) == n % 30);
  }
  cluster[0].kill();
  const rest_answer rest = front.call("POST", "/w/_mget", body);
  BOOST_TEST(mentions(rest, "has no active copy"));
  BOOST_TEST(mentions(rest, R"("found":true)"));
}

BOOST_AUTO_TEST_CASE(a_large_answer_comes_in_several_messages) {
  front.call("PUT", "/w", R"({"mappings":{"enabled":false},"settings":{"number_of_replicas":0}})");
  const std::string large = fmt::format(R"({{"v":"{}"}})", std::string(1 << 20, 'x'));
  BOOST_REQUIRE(front.call("PUT", "/w/_doc/a", large).ok());
  std::string body = R"({"ids":[)";
  for (int copy = 0; copy < 18; ++copy)
    body += R"("a",)";
  const rest_answer answer = front.call("POST", "/w/_mget", body + R"("b"]})");
  BOOST_TEST(answer.body.size() / large.size() == 18);
  BOOST_TEST(answer.body.ends_with(R"({"_index":"w","_id":"b","found":false}]})"));
}

BOOST_AUTO_TEST_CASE(without_realtime_a_get_sees_a_write_only_after_a_refresh) {
  plant(cluster, "w", 1, 0);
  front.call("PUT", "/w/_doc/new", "{}");
  BOOST_TEST(front.call("GET", "/w/_doc/new").status == 200);
  BOOST_TEST(front.call("GET", "/w/_doc/new?realtime=false").status == 404);
  BOOST_TEST(front.call("GET", "/w/_doc/new?realtime=false&refresh").status == 200);
}

BOOST_AUTO_TEST_CASE(a_get_bears_with_the_loss_of_the_primary) {
  plant(cluster, "w", 1, 1);
  for (const auto fault : {&simulated_node::kill, &simulated_node::pause}) {
    (cluster.primary_of("w", 0).*fault)();
    const rest_answer answer = front.call("GET", "/w/_doc/3?preference=_primary_first");
    BOOST_TEST(answer.at("/_source/n") == 3, answer.body);
    BOOST_TEST((answer.took < (fault == &simulated_node::kill ? 500ms : 3s)));
    heal_fully(cluster);
  }
}

BOOST_AUTO_TEST_CASE(a_copy_that_is_cut_off_gives_an_error_rather_than_an_old_document) {
  plant(cluster, "w", 1, 1);
  simulated_node& replica = *cluster.replicas_of("w", 0).at(0);
  BOOST_TEST(replica.call("GET", "/w/_doc/3").at("/_version") == 1);
  cluster.isolate(replica);
  BOOST_REQUIRE(front.call("PUT", "/w/_doc/3", "{}").ok());
  const rest_answer answer = replica.call("GET", "/w/_doc/3");
  BOOST_TEST(answer.status == 503);
  BOOST_TEST(answer.at("/error/shard") == "0");
  BOOST_TEST((answer.took < 8s));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
