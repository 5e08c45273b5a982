#include "actors/shard/shard_directory.hpp"
#include "tests/actors/search/cluster/fixtures.hpp"

namespace troupe {
namespace {

const std::string target = "/w/_search?search_type=dfs_query_then_fetch&filter_path=-took";
const std::string grouped = R"({"query":{"match":{"text":"oak elm"}},"sort":["_score","n"],
    "collapse":{"field":"kind","inner_hits":{"name":"a","sort":"n"}}})";

BOOST_FIXTURE_TEST_SUITE(searches, four_nodes)

BOOST_AUTO_TEST_CASE(every_node_gives_the_same_answer) {
  plant(cluster, "w", 5, 1);
  const rest_answer expected = front.call("POST", target, grouped);
  BOOST_TEST(expected.at("/hits/total/value") == 30);
  BOOST_TEST(expected.at("/hits/hits/0/inner_hits/a/hits/hits/1/_id") == "4");
  for (simulated_node& node : cluster)
    BOOST_TEST(node.call("POST", target, grouped).body == expected.body);
}

BOOST_AUTO_TEST_CASE(copies_take_turns_unless_a_preference_says_otherwise) {
  plant(cluster, "w", 1, 1);
  // Only the primary is refreshed, so a count shows which copy was asked.
  front.call("PUT", "/w/_doc/new", "{}");
  front.call("GET", "/w/_doc/new?refresh&preference=_primary");
  const auto asked_primary = [this](const std::string& preference) {
    int times = 0;
    for (int search = 0; search < 4; ++search)
      times += front.call("GET", "/w/_count?preference=" + preference).at("/count") == 31 ? 1 : 0;
    return times;
  };
  BOOST_TEST(asked_primary("") == 2);
  BOOST_TEST(asked_primary("_primary") == 4);
  BOOST_TEST(asked_primary("_replica") == 0);
  BOOST_TEST(asked_primary("_only_nodes:" + cluster.primary_of("w", 0).name()) == 4);
  BOOST_TEST(asked_primary("ann") % 4 == 0);
  BOOST_TEST(front.call("GET", "/w/_count?preference=_only_local").status == 400);
}

BOOST_AUTO_TEST_CASE(with_one_replica_a_kill_at_any_moment_fails_no_search) {
  plant(cluster, "w", 3, 1);
  const rest_answer expected = front.call("POST", target, grouped);
  constexpr int moments = 12;
  for (int moment = 0; moment < moments; ++moment) {
    const rest_answer answer =
        interrupted(cluster, front, target, grouped, expected.took * moment / moments,
                    [&] { cluster[moment % 3].kill(); });
    BOOST_TEST(answer.body == expected.body);
    heal_fully(cluster);
    front.call("POST", "/w/_refresh");
  }
}

BOOST_AUTO_TEST_CASE(a_frozen_node_holds_up_only_the_first_searches) {
  plant(cluster, "w", 6, 1);
  cluster[1].pause();
  const rest_answer first = interrupted(cluster, front, "/w/_count", "", 50ms, [this] {
    for (int search = 0; search < 4; ++search) {
      const rest_answer later = front.call("GET", "/w/_count");
      BOOST_TEST(later.at("/count") == 30);
      BOOST_TEST((later.took < 50ms));
    }
  });
  BOOST_TEST(first.at("/count") == 30);
  BOOST_TEST((first.took > 1s && first.took < 2s));
}

BOOST_AUTO_TEST_CASE(searches_go_on_while_shards_move) {
  plant(cluster, "w", 4, 0);
  const std::string drain = R"({"persistent":{"cluster.routing.allocation.exclude._name":"n0"}})";
  front.send("PUT", "/_cluster/settings", drain, [](const rest_answer&) {});
  const auto is_drained = [this] {
    for (std::uint32_t shard = 0; shard < 4; ++shard)
      if (cluster.placement_of("w", shard).copy_on(cluster[0].id()) != nullptr)
        return false;
    return true;
  };
  BOOST_REQUIRE(!is_drained());
  for (int search = 0, after = 0; after < 10; ++search, after += is_drained() ? 1 : 0) {
    BOOST_REQUIRE(search < 5'000);
    const rest_answer answer = front.call("GET", "/w/_search");
    BOOST_REQUIRE_MESSAGE(answer.at("/hits/total/value") == 30, answer.body);
  }
}

BOOST_AUTO_TEST_CASE(a_shard_without_a_copy_is_named_unless_partial_results_are_asked_for) {
  plant(cluster, "w", 3, 0);
  cluster.primary_of("w", 1).kill();
  for (const virtual_time wait : {0s, 5s}) {
    cluster.run_for(wait);
    const rest_answer strict = front.call("GET", "/w/_search");
    BOOST_TEST(strict.status == 503);
    BOOST_TEST(strict.at("/error/failed_shards/0/reason/reason") ==
               "shard [w][1] has no active copy");
    BOOST_TEST((strict.took < (wait == 0s ? 1s : 50ms)));
  }
  const rest_answer partial = front.call("GET", "/w/_search?allow_partial_search_results&sort=n");
  BOOST_TEST(partial.status == 200);
  BOOST_TEST(partial.at("/_shards/successful") == 2);
  BOOST_TEST(partial.at("/_shards/failures/0/shard") == 1);
}

BOOST_AUTO_TEST_CASE(a_dead_coordinators_views_are_released_at_once) {
  plant(cluster, "w", 3, 0);
  simulated_node& holder = cluster.primary_of("w", 0);
  const auto references = [&holder] {
    const auto shard = holder.parts().shards.at(holder.state()->find("w")->uuid, 0);
    return shard->store().snapshot().documents.use_count();
  };
  const long unpinned = references();
  cluster.primary_of("w", 1).pause();
  interrupted(cluster, front, "/w/_search", "", 100ms, [&] {
    BOOST_TEST(references() > unpinned);
    front.kill();
  });
  cluster.run_for(50ms);
  BOOST_TEST(references() == unpinned);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
