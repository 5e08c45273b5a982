#include <fmt/format.h>

#include <boost/test/unit_test.hpp>

#include "engine/mapping/mapping.hpp"
#include "tests/actors/metadata/support.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

long successes(const std::vector<rest_answer>& answers) {
  return std::ranges::count_if(answers, &rest_answer::ok);
}

BOOST_AUTO_TEST_SUITE(changes_in_a_cluster)

BOOST_AUTO_TEST_CASE(show_on_every_linked_node_once_they_are_answered) {
  simulated_cluster cluster;
  cluster.etcd().delay("n2", 300ms);
  BOOST_TEST(cluster[0].call("PUT", "/a").at("/shards_acknowledged") == true);
  BOOST_TEST(cluster[2].call("GET", "/a/_count").ok());
  cluster[1].call("PUT", "/_cluster/settings", R"({"transient":{"cluster.metadata.x":"y"}})");
  for (const simulated_node& node : cluster)
    BOOST_TEST(node.state()->globals().settings.text("cluster.metadata.x") == "y");
}

BOOST_AUTO_TEST_CASE(wait_two_seconds_for_a_node_that_lags_and_that_node_goes_by_etcd) {
  simulated_cluster cluster;
  simulated_node& lagging = &cluster.allocator() == &cluster[2] ? cluster[1] : cluster[2];
  cluster[0].call("PUT", "/a");
  BOOST_TEST(cluster.await_health("green"));
  lagging.slow_down(job_kind::sync, 2500ms);
  const rest_answer deleted = cluster[0].call("DELETE", "/a");
  BOOST_TEST((deleted.ok() && deleted.took >= 2s && deleted.took < 2200ms));
  BOOST_TEST(lagging.state()->find("a"));
  BOOST_TEST(lagging.call("PUT", "/a?wait_for_active_shards=0").status == 200);
}

BOOST_AUTO_TEST_CASE(give_a_name_to_only_one_of_those_that_race_for_it) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    simulated_cluster cluster{{.seed = seed}};
    cluster[0].call("PUT", "/a");
    const auto answers = call_at_once(
        cluster, {{0, "PUT", "/taken"}, {1, "PUT", "/taken"}, {2, "PUT", "/a/_alias/taken"}});
    BOOST_TEST(successes(answers) == 1, "seed " << seed);
    for (const rest_answer& answer : answers)
      BOOST_TEST(answer.status < 500, answer.body);
  }
}

BOOST_AUTO_TEST_CASE(lose_none_of_those_that_race_on_one_index) {
  simulated_cluster cluster;
  cluster[0].call("PUT", "/a", R"({"settings":{"number_of_shards":3}})");
  std::vector<planned_request> requests;
  for (std::size_t i = 0; i < 9; ++i) {
    requests.push_back({i % 3, "PUT", "/a/_mapping",
                        fmt::format(R"({{"properties":{{"put{}":{{"type":"long"}}}}}})", i)});
    requests.push_back(
        {i % 3, "PUT", fmt::format("/a/_doc/{}", i), fmt::format(R"({{"brought{}":1}})", i)});
  }
  BOOST_TEST(successes(call_at_once(cluster, requests)) == 18);
  const index_ptr index = cluster.newest_state()->find("a");
  BOOST_TEST(index->mapping->matching("put*").size() == 9U);
  BOOST_TEST(index->mapping->matching("brought*").size() == 9U);
}

BOOST_AUTO_TEST_CASE(never_mistake_their_own_unanswered_commit_for_anothers) {
  simulated_cluster cluster;
  cluster.etcd().lose_answers(3);
  int created = 0;
  for (int i = 0; i < 30; ++i) {
    const std::string path = fmt::format("/i{}", i);
    const rest_answer creation = cluster[0].call("PUT", path + "?wait_for_active_shards=0");
    BOOST_TEST((creation.ok() || creation.status == 503), creation.body);
    if (!creation.ok())
      continue;
    ++created;
    const rest_answer deletion = cluster[0].call("DELETE", path);
    BOOST_TEST((deletion.ok() || deletion.status == 503), deletion.body);
  }
  BOOST_TEST(created > 20);
}

BOOST_AUTO_TEST_CASE(fit_etcds_limits_and_leave_no_keys_of_deleted_indices) {
  simulated_cluster cluster{{.nodes = 1}};
  cluster[0].call("PUT", "/_cluster/settings", R"({"persistent":{
    "action.destructive_requires_name":false, "cluster.routing.allocation.enable":"none"}})");
  cluster[0].call("PUT", "/wide?wait_for_active_shards=0",
                  R"({"settings":{"number_of_shards":150,"number_of_replicas":0}})");
  for (int i = 0; i < 140; ++i)
    cluster[0].call("PUT", fmt::format("/i{}?wait_for_active_shards=0", i));
  const std::string large = fmt::format(R"({{"_meta":{{"x":"{}"}}}})", std::string(15'000, 'x'));
  BOOST_TEST(cluster[0].call("PUT", "/i*/_mapping", large).ok());
  for (const index_ptr& index : cluster[0].state()->indices())
    BOOST_TEST(index->mapping_version == (index->name == "wide" ? 1U : 2U));
  BOOST_TEST(cluster[0].call("DELETE", "/i*").ok());
  BOOST_TEST(cluster[0].state()->globals().deleted_indices.size() == 140U);

  cluster[0].call("PUT", "/_cluster/settings",
                  R"({"persistent":{"cluster.routing.allocation.enable":null}})");
  BOOST_TEST(cluster.await_health("green"));
  BOOST_TEST(count_keys(cluster, "shard-") == 150);
  BOOST_TEST(cluster[0].call("DELETE", "/wide").ok());
  cluster.run_for(1s);
  BOOST_TEST(count_keys(cluster, "shard-") + count_keys(cluster, "index-") == 0);
  BOOST_TEST(cluster.time().problems().empty());
}

BOOST_AUTO_TEST_CASE(wait_for_as_many_copies_as_they_ask_for) {
  simulated_cluster cluster;
  const rest_answer all = cluster[0].call("PUT", "/a?wait_for_active_shards=all",
                                          R"({"settings":{"number_of_replicas":2}})");
  BOOST_TEST(all.at("/shards_acknowledged") == true);
  BOOST_TEST(cluster.replicas_of("a", 0).size() == 2U);
  const rest_answer too_many = cluster[0].call("PUT", "/b?wait_for_active_shards=4&timeout=3s",
                                               R"({"settings":{"number_of_replicas":3}})");
  BOOST_TEST(too_many.at("/acknowledged") == true);
  BOOST_TEST(too_many.at("/shards_acknowledged") == false);
  BOOST_TEST((too_many.took >= 3s && too_many.took < 4s));
}

BOOST_AUTO_TEST_CASE(count_the_data_nodes_for_replicas_and_for_the_limit_on_shards) {
  simulated_cluster cluster{{.nodes = 2}};
  cluster.add_node({.holds_data = false});
  BOOST_TEST(cluster.await_members());
  cluster[0].call("PUT", "/_cluster/settings",
                  R"({"persistent":{"cluster.max_shards_per_node":2}})");
  cluster[0].call("PUT", "/a", R"({"settings":{"auto_expand_replicas":"0-all"}})");
  BOOST_TEST(cluster[0].call("PUT", "/b").ok());
  BOOST_TEST(cluster[0].call("PUT", "/c").at("/error/type") == "validation_exception");
  const auto replicas = [&] {
    return cluster[0].call("GET", "/a/_settings").at("/a/settings/index/number_of_replicas");
  };
  BOOST_TEST(replicas() == "1");
  simulated_node& added = cluster.add_node();
  BOOST_TEST((cluster.await_members() && cluster.await_health("green")));
  BOOST_TEST(replicas() == "2");
  BOOST_TEST(cluster.replicas_of("a", 0).size() == 2U);
  added.kill();
  cluster.run_for(1s);
  BOOST_TEST(replicas() == "1");
}

BOOST_AUTO_TEST_CASE(do_not_hold_up_a_failover) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    simulated_cluster cluster{{.seed = seed}};
    cluster[0].call("PUT", "/a");
    BOOST_TEST(cluster.await_health("green"));
    simulated_node& victim = cluster.primary_of("a", 0);
    for (simulated_node& node : cluster) {
      for (int i = 0; i < 200 && &node != &victim; ++i)
        node.send("PUT", fmt::format("/a/_alias/{}-{}", node.name(), i), "", [](const auto&) {});
    }
    cluster.run_for(20ms);
    const std::string old_primary = victim.id();
    victim.kill();
    cluster.run_for(250ms);
    BOOST_TEST(cluster.placement_of("a", 0).primary != old_primary, "seed " << seed);
    BOOST_TEST(cluster.newest_state()->aliases().size() < 200U);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
