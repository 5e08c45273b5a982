#include <boost/test/unit_test.hpp>

#include "tests/actors/metadata/support.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

void copy_metadata(simulated_node& from, simulated_node& to) {
  to.storage().remove("/data/metadata");
  to.storage().create_directory("/data/metadata");
  for (const std::string& name : from.storage().list("/data/metadata")) {
    const std::string path = "/data/metadata/" + name;
    to.storage().create(path)->append(from.storage().contents(path));
  }
}

/// A node that has not run yet.
simulated_node& add_stopped(simulated_cluster& cluster, node_options options = {}) {
  simulated_node& node = cluster.add_node(std::move(options));
  node.kill();
  return node;
}

/// Three nodes with one document in the index `a`.
struct with_a_document {
  with_a_document() {
    cluster[0].call("PUT", "/a", R"({"settings":{"number_of_shards":2}})");
    cluster[0].call("PUT", "/a/_doc/1", R"({"n":1})");
    BOOST_REQUIRE(cluster.await_health("green"));
  }

  void check_all_is_well() {
    cluster.run_for(1s);
    BOOST_REQUIRE((cluster.await_members() && cluster.await_health("green")));
    BOOST_TEST(cluster.any().call("GET", "/a/_doc/1").at("/found") == true);
    BOOST_TEST(cluster.any().call("PUT", "/a/_doc/2", R"({"new_field":1})").ok());
    BOOST_TEST(cluster.time().problems().empty());
  }

  simulated_cluster cluster;
};

BOOST_AUTO_TEST_SUITE(joining)

BOOST_AUTO_TEST_CASE(new_nodes_that_race_to_found_a_cluster_agree) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    simulated_cluster cluster{{.seed = seed, .nodes = 0}};
    cluster.etcd().lose_answers(seed % 2 == 0 ? 0 : 3);
    for (int i = 0; i < 3; ++i)
      cluster.add_node();
    BOOST_REQUIRE_MESSAGE(cluster.await_members(), "seed " << seed);
    for (const simulated_node& node : cluster)
      BOOST_TEST(node.state()->globals().cluster_uuid ==
                 cluster[0].state()->globals().cluster_uuid);
  }
}

BOOST_AUTO_TEST_CASE(a_single_nodes_folder_founds_a_cluster_and_then_needs_it) {
  simulated_cluster cluster{{.nodes = 0}};
  simulated_node& first = cluster.add_node({.is_clustered = false});
  BOOST_TEST_REQUIRE(try_start(cluster, first) == "");
  first.call("PUT", "/a/_doc/1", R"({"n":1})");
  // More than one commit can carry.
  const std::string large = R"({"mappings":{"_meta":{"x":")" + std::string(700'000, 'x') + "\"}}}";
  for (const char* const path : {"/b", "/c", "/d"})
    first.call("PUT", path, large);
  const state_ptr before = first.state();
  first.kill();

  first.options().is_clustered = true;
  first.start();
  cluster.time().run_until([&] { return count_keys(cluster, "seeding") == 1; }, 1s);
  first.kill();
  BOOST_REQUIRE(count_keys(cluster, "cluster") == 0);
  simulated_node& second = cluster.add_node();
  cluster.run_for(5s);
  BOOST_TEST(!second.is_serving());
  first.start();
  BOOST_REQUIRE((cluster.await_members() && cluster.await_health("green")));
  BOOST_TEST(first.id() == before->own_id());
  BOOST_TEST(second.state()->globals().cluster_uuid == before->globals().cluster_uuid);
  BOOST_TEST(second.state()->indices().size() == 4U);

  stop_fully(cluster, first);
  BOOST_TEST(second.call("GET", "/a/_doc/1").at("/found") == true);
  first.options().is_clustered = false;
  BOOST_TEST(says(try_start(cluster, first), "start it with --etcd"));
  BOOST_TEST(cluster.time().problems().empty());
}

BOOST_AUTO_TEST_CASE(a_folder_stays_out_of_another_cluster_and_is_told_which_two_they_are) {
  simulated_cluster ours{{.nodes = 1}};
  simulated_cluster theirs{ours, {.nodes = 1, .node_prefix = "t"}};
  const std::string our_uuid = ours[0].state()->globals().cluster_uuid;
  ours[0].kill();
  ours[0].surroundings().etcd = &theirs.etcd();
  const std::string why = try_start(ours, ours[0]);
  BOOST_TEST((says(why, our_uuid) && says(why, theirs[0].state()->globals().cluster_uuid)), why);
  ours[0].surroundings().cluster_name = "other";
  BOOST_TEST(says(try_start(ours, ours[0]), "cluster [troupe], and cannot join cluster [other]"));

  simulated_node& single = theirs.add_node({.is_clustered = false});
  BOOST_TEST_REQUIRE(try_start(theirs, single) == "");
  single.kill();
  single.options().is_clustered = true;
  BOOST_TEST(says(try_start(theirs, single), "belongs to the cluster with uuid"));
  single.options().is_clustered = false;
  BOOST_TEST(try_start(theirs, single) == "");
  BOOST_TEST(count_keys(theirs, "node-") == 1);
}

BOOST_FIXTURE_TEST_CASE(a_copy_of_a_folder_is_refused_and_disturbs_nobody, with_a_document) {
  simulated_node& twin = add_stopped(cluster);
  copy_metadata(cluster[1], twin);
  const std::uint64_t revision = cluster[0].state()->origin().revision;
  BOOST_TEST(says(try_start(cluster, twin), "is running as [n1]"));
  BOOST_TEST(cluster[0].state()->origin().revision == revision);

  cluster[1].kill();
  BOOST_TEST_REQUIRE(try_start(cluster, cluster[1]) == "");
  stop_fully(cluster, cluster[1]);
  BOOST_TEST(says(try_start(cluster, twin), "from another copy of this data folder"));
  cluster[1].start();
  check_all_is_well();
}

BOOST_AUTO_TEST_CASE(a_folder_that_has_moved_joins_once_its_old_lease_has_ended) {
  simulated_cluster cluster;
  const std::string id = cluster[1].id();
  cluster[1].kill();
  simulated_node& moved = add_stopped(cluster);
  copy_metadata(cluster[1], moved);
  BOOST_TEST_REQUIRE(try_start(cluster, moved) == "");
  BOOST_TEST(moved.id() == id);
  BOOST_TEST(cluster.await_members());
}

BOOST_AUTO_TEST_CASE(a_lost_link_is_reported_and_a_lapsed_lease_is_taken_again) {
  simulated_cluster cluster;
  const node_run victim = cluster[2].state()->origin().self;
  const auto seen = [&](std::size_t node) {
    return cluster[0].state()->find_member(cluster[node].id());
  };
  cluster.etcd().cut("n1");
  cluster.run_for(7s);
  BOOST_TEST(!seen(1)->is_live);
  cluster.etcd().heal();
  cluster.run_for(1s);
  BOOST_TEST((seen(1)->is_live && seen(1)->lost.empty()));

  cluster[2].kill();
  cluster.run_for(150ms);
  BOOST_TEST((seen(1)->lost == std::vector{victim}));
  cluster[2].start();
  cluster.run_for(1s);
  BOOST_TEST((seen(1)->lost.empty() && seen(2)->run != victim.run));
}

BOOST_AUTO_TEST_CASE(a_node_shows_no_metadata_that_its_disk_has_not_taken) {
  simulated_cluster cluster;
  cluster[1].storage().fail_after(0);
  cluster[0].send("PUT", "/_cluster/settings", R"({"persistent":{"cluster.metadata.x":"y"}})",
                  [](const auto& /*answer*/) {});
  const auto shows_it = [&](std::size_t node) {
    return cluster[node].state()->globals().settings.contains("cluster.metadata.x");
  };
  cluster.run_for(500ms);
  BOOST_TEST((shows_it(0) && !shows_it(1)));
  BOOST_TEST(cluster[1].call("PUT", "/a").status == 503);
  BOOST_REQUIRE(cluster.time().run_until([&] { return shows_it(1); }, 2s));
  cluster[1].cut_power();
  cluster.etcd().stop();
  BOOST_TEST_REQUIRE(try_start(cluster, cluster[1]) == "");
  BOOST_TEST(shows_it(1));
}

BOOST_FIXTURE_TEST_CASE(only_a_node_that_is_down_can_be_forgotten_and_it_may_return,
                        with_a_document) {
  BOOST_TEST(cluster[0].call("DELETE", "/_nodes/n2").status == 400);
  BOOST_TEST(cluster[0].call("DELETE", "/_nodes/nobody").status == 404);
  const std::string id = cluster[2].id();
  cluster[2].kill();
  cluster.run_for(1s);
  BOOST_TEST(cluster[0].call("DELETE", "/_nodes/" + id).ok());
  BOOST_TEST(cluster[1].state()->members().size() == 2U);
  BOOST_TEST(cluster.await_health("green"));
  cluster[2].start();
  check_all_is_well();
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(without_etcd, with_a_document)

BOOST_AUTO_TEST_CASE(changes_get_a_quick_503_and_writes_go_on) {
  cluster.etcd().stop();
  const rest_answer first = cluster[0].call("PUT", "/b");
  BOOST_TEST((first.status == 503 && first.took < 5s));
  cluster.run_for(1min);
  const rest_answer later = cluster[1].call("DELETE", "/a");
  BOOST_TEST((later.status == 503 && later.took < 100ms));
  BOOST_TEST(cluster[2].call("PUT", "/a/_doc/3", R"({"n":3})").ok());
  BOOST_TEST(cluster[2].call("PUT", "/a/_doc/4", R"({"unmapped":4})").status == 503);
  cluster.heal();
  check_all_is_well();
}

BOOST_AUTO_TEST_CASE(a_member_starts_from_its_own_copy_leads_nothing_and_joins_later) {
  simulated_node& node = cluster.primary_of("a", 0);
  cluster.etcd().stop();
  node.cut_power();
  BOOST_TEST_REQUIRE(try_start(cluster, node) == "");
  BOOST_TEST(node.call("GET", "/a/_mapping").at("/a/mappings/properties/n/type") == "long");
  const state_ptr state = node.state();
  const index_state& index = *state->find("a");
  BOOST_TEST((state->placement(index.uuid, 0).granted != state->tenure_of(index, node.id())));
  BOOST_TEST(says(try_start(cluster, cluster.add_node()), "could not join cluster [troupe]"));
  cluster.heal();
  check_all_is_well();
}

BOOST_AUTO_TEST_CASE(an_emptied_etcd_is_not_adopted_and_is_rebuilt_from_the_newest_copy) {
  BOOST_TEST(cluster[0].call("POST", "/_cluster/rebuild_metadata").status == 409);
  cluster.etcd().cut("n0");
  BOOST_TEST(cluster[1].call("PUT", "/a/_alias/newest").ok());
  cluster.etcd().empty();
  cluster.etcd().heal();
  cluster[2].kill();
  BOOST_TEST_REQUIRE(try_start(cluster, cluster[2]) == "");
  cluster.run_for(1min);
  const rest_answer refused = cluster[1].call("PUT", "/b");
  BOOST_TEST((refused.status == 503 && says(refused.body, "rebuild_metadata")), refused.body);
  BOOST_TEST(cluster.etcd().contents().empty());
  BOOST_TEST(!cluster[0].state()->find_alias("newest"));

  const rest_answer rebuilt = cluster[0].call("POST", "/_cluster/rebuild_metadata");
  BOOST_TEST(rebuilt.at("/epoch") == 1, rebuilt.body);
  for (const simulated_node& node : cluster)
    BOOST_TEST(node.state()->find_alias("newest"));
  check_all_is_well();
}

BOOST_AUTO_TEST_CASE(keys_that_are_deleted_under_a_live_watch_count_as_an_emptied_etcd) {
  store_commit removal;
  for (const store_entry& entry : cluster.etcd().contents())
    removal.writes.push_back({entry.key, ""});
  const auto shell = std::make_shared<process>(cluster.time(), "etcdctl");
  const auto client = cluster.etcd().connect(shell);
  client->commit(removal, [](const auto& /*result*/) {});
  cluster.run_for(10s);
  shell->end();
  BOOST_TEST(cluster.etcd().contents().empty());
  BOOST_TEST(cluster[1].call("GET", "/a/_doc/1").at("/found") == true);
  BOOST_TEST(cluster[1].call("POST", "/_cluster/rebuild_metadata").ok());
  check_all_is_well();
}

BOOST_AUTO_TEST_CASE(a_rebuild_that_was_interrupted_is_not_adopted_and_can_be_sent_again) {
  const std::string large = R"({"mappings":{"_meta":{"x":")" + std::string(700'000, 'x') + "\"}}}";
  for (const char* const path : {"/b", "/c", "/d"})
    cluster[0].call("PUT", path, large);
  cluster.etcd().empty();
  cluster[0].send("POST", "/_cluster/rebuild_metadata", "", [](const auto& /*answer*/) {});
  BOOST_REQUIRE(cluster.time().run_until([&] { return count_keys(cluster, "seeding") == 1; }, 5s));
  cluster[0].kill();
  BOOST_TEST_REQUIRE(try_start(cluster, cluster[0]) == "");
  cluster.run_for(1s);
  BOOST_TEST(cluster[1].call("PUT", "/e").status == 503);
  BOOST_TEST(cluster[1].call("POST", "/_cluster/rebuild_metadata").ok());
  BOOST_TEST((count_keys(cluster, "index-") == 4 && count_keys(cluster, "seeding") == 0));
  check_all_is_well();
}

BOOST_AUTO_TEST_CASE(a_member_that_knew_more_than_a_forced_rebuild_stays_out_and_keeps_its_files) {
  cluster.etcd().cut("n0");
  cluster.etcd().cut("n1");
  BOOST_TEST(cluster[2].call("PUT", "/a/_alias/known-to-one").ok());
  cluster[2].kill();
  const auto files = cluster[2].storage().list("/data/indices");
  cluster.etcd().empty();
  cluster.etcd().heal();
  BOOST_TEST(cluster[0].call("POST", "/_cluster/rebuild_metadata?force=true").ok());
  BOOST_TEST(cluster[0].call("DELETE", "/a").ok());
  BOOST_TEST_REQUIRE(try_start(cluster, cluster[2]) == "");
  cluster.run_for(1min);
  BOOST_TEST(says(cluster[2].call("PUT", "/b").body, "older than this node's copy"));
  BOOST_TEST((!files.empty() && cluster[2].storage().list("/data/indices") == files));
}

BOOST_AUTO_TEST_CASE(a_rebuild_needs_every_member_unless_it_is_forced) {
  cluster[2].kill();
  cluster.run_for(1s);
  const std::int64_t term = cluster.placement_of("a", 0).primary_term;
  cluster.etcd().empty();
  const rest_answer refused = cluster[0].call("POST", "/_cluster/rebuild_metadata");
  BOOST_TEST((refused.status == 409 && says(refused.body, "[n2]")), refused.body);
  BOOST_TEST(cluster.etcd().contents().empty());
  const rest_answer forced = cluster[0].call("POST", "/_cluster/rebuild_metadata?force=true");
  BOOST_TEST(forced.at("/missing_nodes/0") == "n2", forced.body);
  BOOST_TEST(cluster[0].call("PUT", "/a/_doc/3", R"({"n":3})").ok());
  BOOST_TEST(cluster.placement_of("a", 0).primary_term > term + 1000);
  cluster[2].start();
  check_all_is_well();
}

BOOST_AUTO_TEST_CASE(a_cluster_that_a_new_node_founds_in_an_emptied_etcd_is_not_adopted) {
  cluster.etcd().empty();
  simulated_node& stranger = cluster.add_node();
  BOOST_TEST_REQUIRE(try_start(cluster, stranger) == "");
  cluster.run_for(10s);
  BOOST_TEST(cluster[0].call("GET", "/a/_doc/1").at("/found") == true);
  BOOST_TEST(cluster[0].call("POST", "/_cluster/rebuild_metadata?force=true").status == 503);
  BOOST_TEST(count_keys(cluster, "node-") + count_keys(cluster, "live-") == 2);
  stranger.kill();
  cluster.etcd().empty();
  BOOST_TEST(cluster[0].call("POST", "/_cluster/rebuild_metadata").ok());
  check_all_is_well();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
