#include <fmt/format.h>

#include <algorithm>
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>

#include "actors/shard/shard_directory.hpp"
#include "tests/harness/simulated_cluster.hpp"
#include "tests/simulation/run/clients.hpp"
#include "tests/simulation/run/end_state.hpp"
#include "tests/simulation/run/seeded_run.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using boost::unit_test::data::xrange;

/// Three nodes and the index `things`.
struct stage {
  stage(int seed, int shards, int replicas) : cluster({.seed = static_cast<std::uint64_t>(seed)}) {
    cluster[0].expect(
        "PUT", "/things",
        fmt::format(
            R"({{"settings":{{"number_of_shards":{},"number_of_replicas":{},)"
            R"("gc_deletes":"24h"}},"mappings":{{"properties":{{"token":{{"type":"long"}}}}}}}})",
            shards, replicas));
    BOOST_REQUIRE(cluster.await_health("green"));
  }

  simulated_node& primary() { return cluster.primary_of("things", 0); }
  simulated_node& replica() { return *cluster.replicas_of("things", 0).at(0); }
  simulated_node& bystander() {
    return *std::ranges::find_if(cluster, [this](const simulated_node& node) {
      return &node != &primary() && &node != &replica();
    });
  }

  /// Writes the ids from `first` up to `end`.
  static void write(simulated_node& through, int first, int end) {
    std::string body;
    for (int id = first; id < end; ++id)
      body += fmt::format("{{\"index\":{{\"_id\":\"{0}\"}}}}\n{{\"token\":{0}}}\n", id);
    BOOST_REQUIRE(through.expect("POST", "/things/_bulk", body).at("/errors") == false);
  }

  /// Heals the cluster, and returns what all copies then hold.
  std::map<std::string, seen_document> settle() {
    cluster.heal();
    BOOST_REQUIRE(cluster.await_members());
    BOOST_REQUIRE(cluster.await_health("green"));
    auto contents = compare_copies(cluster, "things");
    expect_none(cluster.time().problems());
    return contents;
  }

  static void expect_none(const std::vector<std::string>& problems) {
    for (const std::string& problem : problems)
      BOOST_ERROR(problem);
  }

  /// Keeps clients busy during `work`. None may be failed or misled.
  void under_load(const std::function<void()>& work) {
    clients users{cluster, "things"};
    users.keep_busy(3ms);
    cluster.run_for(100ms);
    work();
    BOOST_REQUIRE(users.finish());
    users.note_contents(settle());
    expect_none(users.told().contradictions());
    for (const failed_request& failure : users.failures())
      BOOST_ERROR(failure.what);
  }

  /// The longest that a write through another node takes while `strike` is upon the victim.
  virtual_time longest_stall(simulated_node& victim, const std::function<void()>& strike) {
    simulated_node& through = &victim == &cluster[0] ? cluster[1] : cluster[0];
    const auto began = cluster.time().now();
    write(through, 0, 30);
    // Gets take out leases, which a failover has to wait for.
    for (simulated_node& node : cluster)
      for (int id = 0; id < 30; ++id)
        node.send("GET", fmt::format("/things/_doc/{}", id), "", [](const rest_answer&) {});
    cluster.run_for(10ms);
    strike();
    virtual_time longest{};
    while (cluster.time().now() < began + 4s) {
      const virtual_time before = cluster.time().now();
      write(through, 0, 30);
      longest = std::max(longest, cluster.time().now() - before);
      cluster.run_for(400ms);
    }
    settle();
    return longest;
  }

  simulated_cluster cluster;
};

recovery_record recovery_on(const simulated_node& node) {
  return node.parts().shards.recoveries().at(0);
}

BOOST_AUTO_TEST_SUITE(scenarios)

BOOST_DATA_TEST_CASE(a_seed_gives_the_same_run_each_time, xrange(6), seed) {
  const std::uint64_t first = run_seed(seed).fingerprint;
  BOOST_TEST(run_seed(seed + 100).fingerprint != first);
  BOOST_TEST(run_seed(seed).fingerprint == first);
}

// The seed moves the freeze through each stage of the write, and picks the node that forwards it.
BOOST_DATA_TEST_CASE(a_write_around_a_frozen_primarys_thaw_is_applied_once, xrange(45), seed) {
  stage at{seed, 1, 1};
  simulated_node& frozen = at.primary();
  simulated_node& other = at.bystander();
  rest_answer early;
  at.cluster[seed % 3].send("PUT", "/things/_doc/a", R"({"token":0})",
                            [&](const rest_answer& answer) { early = answer; });
  at.cluster.run_for(seed / 3 * 200us);
  frozen.pause();
  const rest_answer late = other.expect("PUT", "/things/_doc/a", R"({"token":1})");
  frozen.resume();
  BOOST_REQUIRE(at.cluster.time().run_until([&] { return early.status != 0; }, 1min));

  const seen_document last = at.settle().at("a");
  BOOST_TEST(early.ok());
  BOOST_TEST(last.version == 2);
  BOOST_TEST((last.token == 0 ? early : late).at("/_version").as_int64() == 2);
  BOOST_TEST((last.token == 0 ? late : early).at("/_version").as_int64() == 1);
}

BOOST_DATA_TEST_CASE(a_returning_primary_rolls_back_without_copying_files, xrange(5), seed) {
  stage at{seed, 1, 1};
  simulated_node& deposed = at.primary();
  simulated_node& other = at.bystander();
  stage::write(other, 0, 100);
  other.expect("POST", "/things/_flush");
  at.cluster.isolate(deposed);
  deposed.send("PUT", "/things/_doc/unwanted", R"({"token":0})", [](const rest_answer&) {});
  at.cluster.run_for(100ms);
  const std::string uuid = deposed.state()->find("things")->uuid;
  BOOST_REQUIRE(deposed.parts().shards.at(uuid, 0)->store().max_seq_no() == 100);
  deposed.kill();
  stage::write(other, 100, 110);

  const auto contents = at.settle();
  BOOST_TEST(contents.size() == 110U);
  BOOST_TEST(&at.replica() == &deposed);
  BOOST_TEST(recovery_on(deposed).files_recovered == 0U);
  BOOST_TEST(recovery_on(deposed).operations_recovered == 10U);
}

BOOST_DATA_TEST_CASE(a_returning_replica_is_sent_only_what_it_missed, xrange(6), seed) {
  stage at{seed, 1, 1};
  simulated_node& away = at.replica();
  stage::write(at.primary(), 0, 200);
  seed % 2 == 0 ? away.kill() : away.cut_power();
  stage::write(at.primary(), 200, 220);
  at.primary().expect("POST", "/things/_flush");

  BOOST_TEST(at.settle().size() == 220U);
  BOOST_TEST(recovery_on(away).files_recovered == 0U);
  BOOST_TEST(recovery_on(away).operations_recovered == 20U);
}

BOOST_DATA_TEST_CASE(a_new_copy_gets_files_and_then_the_log, xrange(3), seed) {
  stage at{seed, 1, 0};
  stage::write(at.primary(), 0, 200);
  at.primary().expect("POST", "/things/_flush");
  stage::write(at.primary(), 200, 220);
  at.primary().expect("PUT", "/things/_settings", R"({"number_of_replicas":1})");

  BOOST_TEST(at.settle().size() == 220U);
  const recovery_record made = recovery_on(at.replica());
  BOOST_TEST(made.files_recovered > 0U);
  BOOST_TEST(made.bytes_recovered == made.bytes);
  BOOST_TEST(made.operations_recovered <= 20U);
}

BOOST_DATA_TEST_CASE(shards_move_under_load_and_no_request_fails, xrange(6), seed) {
  stage at{seed, 4, seed % 2};
  at.under_load([&] {
    const simulated_node& added = at.cluster.add_node();
    BOOST_REQUIRE(at.cluster.await_members());
    at.cluster[1].expect("PUT", "/_cluster/settings",
                         R"({"persistent":{"cluster.routing.allocation.exclude._name":"n0"}})");
    const auto is_drained = [&] { return at.cluster[0].parts().shards.recoveries().empty(); };
    BOOST_REQUIRE(at.cluster.time().poll_until(is_drained, 1min));
    BOOST_REQUIRE(at.cluster.await_health("green"));
    BOOST_TEST(!added.parts().shards.recoveries().empty());
  });
}

BOOST_DATA_TEST_CASE(writes_stall_half_a_second_at_most_after_a_kill, xrange(3), seed) {
  stage at{seed, 6, 1};
  for (simulated_node& victim : at.cluster) {
    const virtual_time stall = at.longest_stall(victim, [&] { victim.kill(); });
    BOOST_TEST(stall / 1ms <= 500);
    BOOST_TEST_MESSAGE("stall after a kill: " << stall / 1ms << " ms");
  }
}

BOOST_DATA_TEST_CASE(writes_stall_three_seconds_at_most_after_a_freeze_or_a_partition, xrange(4),
                     seed) {
  stage at{seed, 6, 1};
  for (simulated_node& victim : at.cluster) {
    const virtual_time stall = at.longest_stall(
        victim, [&] { seed % 2 == 0 ? victim.pause() : at.cluster.isolate(victim); });
    BOOST_TEST(stall / 1ms <= 3000);
    BOOST_TEST_MESSAGE("stall after a freeze or a partition: " << stall / 1ms << " ms");
  }
}

BOOST_AUTO_TEST_CASE(gets_are_answered_though_a_link_is_slower_than_a_lease) {
  stage at{0, 1, 1};
  stage::write(at.primary(), 0, 1);
  at.cluster.network().delay(at.replica().name(), at.primary().name(), 400ms);
  for (simulated_node& node : at.cluster)
    BOOST_TEST(node.call("GET", "/things/_doc/0").status == 200);
}

BOOST_AUTO_TEST_CASE(without_etcd_only_changes_to_the_metadata_fail) {
  stage at{0, 3, 1};
  at.cluster.etcd().stop();
  at.cluster.run_for(30s);
  for (simulated_node& node : at.cluster) {
    stage::write(node, 0, 10);
    BOOST_TEST(node.call("POST", "/things/_refresh").ok());
    BOOST_TEST(node.call("GET", "/things/_doc/1").ok());
    BOOST_TEST(node.expect("GET", "/things/_count").at("/count").as_int64() == 10);
  }
  BOOST_TEST(at.cluster[0].call("PUT", "/others").status == 503);
  BOOST_TEST(at.settle().size() == 10U);
}

BOOST_AUTO_TEST_CASE(a_node_that_is_cut_off_does_not_deny_a_document_of_an_index_that_it_missed) {
  stage at{0, 1, 1};
  simulated_node& lonely = at.bystander();
  BOOST_TEST(lonely.call("GET", "/others/_doc/1").status == 404);
  at.cluster.isolate(lonely);
  at.cluster.etcd().cut(lonely.name());
  at.cluster.run_for(3s);
  at.primary().expect("PUT", "/others/_doc/1", "{}");
  BOOST_TEST(lonely.call("GET", "/others/_doc/1").status == 503);
  BOOST_TEST(lonely.call("GET", "/others/_mget", R"({"ids":[1]})").at("/docs/0/error/type") ==
             "node_not_connected_exception");
  at.settle();
  BOOST_TEST(lonely.call("GET", "/others/_doc/1").status == 200);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
