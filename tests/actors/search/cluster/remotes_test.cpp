#include "tests/actors/search/cluster/fixtures.hpp"

namespace troupe {
namespace {

/// The documents below 20 are in `w` here, and the ten others in `w` of the cluster `far`.
struct two_clusters {
  two_clusters() {
    plant(near, "w", 2, 0, 0, 20);
    plant(far, "w", 3, 1, 20, 30);
    BOOST_REQUIRE(set("far.seeds", fmt::format(R"(["{}"])", far[0].remote_address())).ok());
  }
  ~two_clusters() {
    for (const std::string& problem : near.time().problems())
      BOOST_ERROR(problem);
  }

  rest_answer set(std::string_view key, std::string_view value) {
    return near[1].call("PUT", "/_cluster/settings",
                        fmt::format(R"({{"persistent":{{"cluster.remote.{}":{}}}}})", key, value));
  }
  rest_answer get(std::string target, std::string body = "") {
    return near[0].call("GET", std::move(target), std::move(body));
  }

  simulated_cluster near{{.nodes = 2}};
  simulated_cluster far{near, {.name = "far", .node_prefix = "f"}};
};

BOOST_FIXTURE_TEST_SUITE(remotes, two_clusters)

BOOST_AUTO_TEST_CASE(statistics_and_groups_are_those_of_one_index_with_all_the_documents) {
  plant(near, "whole", 1, 0);
  const std::string options =
      "/_search?search_type=dfs_query_then_fetch&filter_path=**._id,**._score,**.total.value";
  const std::string grouped = R"({"query":{"match":{"text":"oak elm"}},"sort":["_score","n"],
      "collapse":{"field":"kind","inner_hits":{"name":"a","sort":{"n":"desc"}}}})";
  const rest_answer expected = get("/whole" + options, grouped);
  BOOST_TEST(expected.at("/hits/total/value") == 30);
  BOOST_TEST(get("/w,far:w" + options, grouped).body == expected.body);
}

BOOST_AUTO_TEST_CASE(hits_and_counts_say_which_cluster_they_are_from) {
  const rest_answer answer = get("/w,f*:w*/_search?sort=n:desc&size=11");
  BOOST_TEST(answer.at("/hits/hits/0/_index") == "far:w");
  BOOST_TEST(answer.at("/hits/hits/10/_index") == "w");
  BOOST_TEST(answer.at("/_shards/total") == 5);
  BOOST_TEST(answer.at("/_clusters/successful") == 2);
  BOOST_TEST(answer.at("/_clusters/details/(local)/_shards/total") == 2);
  BOOST_TEST(answer.at("/_clusters/details/far/indices") == "w*");
  BOOST_TEST(get("/far:w/_count").at("/count") == 10);
  BOOST_TEST(get("/w,*:w,-far:*/_count").at("/count") == 20);
  BOOST_TEST(get("/none*:w/_count").at("/count") == 0);
  BOOST_TEST(get("/w/_count").at("/_clusters").is_null());
  const rest_answer many =
      get("/_msearch", "{\"index\":\"far:w\"}\n{}\n{\"index\":\"no:w\"}\n{}\n");
  BOOST_TEST(many.at("/responses/0/hits/total/value") == 10);
  BOOST_TEST(many.at("/responses/1/error/type") == "no_such_remote_cluster_exception");
}

BOOST_AUTO_TEST_CASE(the_other_clusters_aliases_options_and_blocks_hold) {
  far[1].call("PUT", "/w/_alias/high", R"({"filter":{"range":{"n":{"gte":27}}}})");
  BOOST_TEST(get("/far:high/_count").at("/count") == 3);
  BOOST_TEST(get("/far:w/_count?routing=a").at("/_shards/total") == 1);
  BOOST_TEST(get("/far:none/_count").status == 404);
  BOOST_TEST(get("/far:none,far:w/_count?ignore_unavailable").at("/count") == 10);
  BOOST_TEST(get("/far:w/_search?sort=none").status == 400);
  far[1].call("PUT", "/w/_settings", R"({"index.blocks.read":true})");
  BOOST_TEST(get("/far:w/_count").status == 403);
}

BOOST_AUTO_TEST_CASE(the_loss_of_the_only_seed_fails_no_search) {
  near.run_for(1s);
  BOOST_TEST(get("/_remote/info").at("/far/num_nodes_connected") == 3);
  const rest_answer expected = get("/far:w/_search?sort=n");
  constexpr int moments = 5;
  for (int moment = 0; moment < moments; ++moment) {
    const rest_answer answer =
        interrupted(near, near[0], "/far:w/_search?sort=n", "", expected.took * moment / moments,
                    [&] { far[0].kill(); });
    BOOST_TEST(text_at(answer, "/hits") == text_at(expected, "/hits"));
    BOOST_TEST(get("/far:w/_count").at("/count") == 10);
    heal_fully(far);
    far[1].call("POST", "/w/_refresh");
  }
}

BOOST_AUTO_TEST_CASE(a_cluster_that_is_away_is_an_error_unless_it_may_be_skipped) {
  near.run_for(3s);
  for (simulated_node& node : far)
    node.kill();
  const rest_answer strict = get("/w,far:w/_search");
  BOOST_TEST(strict.status == 503);
  BOOST_TEST(strict.at("/error/type") == "connect_transport_exception");
  BOOST_TEST(get("/_remote/info").at("/far/connected") == false);

  set("far.skip_unavailable", "true");
  const rest_answer rest = get("/w,far:w/_search");
  BOOST_TEST(rest.at("/hits/total/value") == 20);
  BOOST_TEST(rest.at("/_clusters/skipped") == 1);
  BOOST_TEST(rest.at("/_clusters/details/far/status") == "skipped");
  BOOST_TEST((rest.took < 50ms));
  BOOST_TEST(get("/far:w/_count").at("/_clusters/skipped") == 1);

  heal_fully(far);
  near.run_for(1s);
  BOOST_TEST(get("/w,far:w/_count").at("/count") == 30);
}

BOOST_AUTO_TEST_CASE(a_lost_shard_of_a_cluster_that_may_be_skipped_makes_its_part_partial) {
  plant(far, "thin", 3, 0);
  far.primary_of("thin", 0).kill();
  far.run_for(3s);
  if (!far[0].is_running())
    set("far.seeds", fmt::format(R"("{}")", far[1].remote_address()));
  BOOST_TEST(get("/far:thin/_search").at("/error/failed_shards/0/index") == "far:thin");
  set("far.skip_unavailable", "true");
  const rest_answer answer = get("/far:thin/_search");
  BOOST_TEST(answer.at("/_clusters/details/far/status") == "partial");
  BOOST_TEST(answer.at("/_shards/failed") == 1);
  BOOST_TEST(mentions(get("/far:thin/_search?sort=none"), "all shards failed"));
}

BOOST_AUTO_TEST_CASE(settings_are_checked_and_take_effect_at_once) {
  BOOST_TEST(set("x.seeds", R"(["no-port"])").status == 400);
  BOOST_TEST(set("a.b.seeds", R"(["f0:1"])").status == 400);
  BOOST_TEST(set("far.skip_unavailable", R"("maybe")").status == 400);
  BOOST_TEST(set("far.proxy_address", R"("f0:1")").status == 400);
  set("far.seeds", fmt::format(R"(["{}"])", near[1].remote_address()));
  BOOST_TEST(get("/far:w/_count").at("/count") == 20);
  set("far.seeds", "null");
  BOOST_TEST(get("/far:w/_count").status == 404);
  BOOST_TEST(get("/_remote/info").body == "{}");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
