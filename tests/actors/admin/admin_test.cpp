#include <boost/json/serialize.hpp>
#include <boost/test/unit_test.hpp>

#include "tests/harness/simulated_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Three nodes, and four documents in three shards with a replica each.
struct loaded_cluster {
  loaded_cluster() {
    cluster[0].call("PUT", "/i", R"({"settings":{"number_of_shards":3,"refresh_interval":-1}})");
    BOOST_REQUIRE(cluster.await_health("green"));
    for (const std::string id : {"1", "2", "3", "4"})
      BOOST_REQUIRE(cluster[0].call("PUT", "/i/_doc/" + id, "{}").ok());
  }

  rest_answer get(std::string target) { return cluster.any().call("GET", std::move(target)); }
  static std::string text_at(const rest_answer& answer, std::string_view pointer) {
    return boost::json::serialize(answer.at(pointer));
  }

  simulated_cluster cluster{{.seed = 1}};
};

BOOST_FIXTURE_TEST_SUITE(admin, loaded_cluster)

BOOST_AUTO_TEST_CASE(a_refresh_reaches_every_copy_and_stats_count_them_all) {
  BOOST_TEST(get("/i/_refresh").body == R"({"_shards":{"total":6,"successful":6,"failed":0}})");
  const rest_answer stats = get("/i/_stats?level=shards");
  BOOST_TEST(text_at(stats, "/_all/primaries/docs/count") == "4");
  BOOST_TEST(text_at(stats, "/indices/i/total/docs/count") == "8");
  BOOST_TEST(stats.at("/indices/i/shards/0/1/seq_no/max_seq_no").is_int64());
  BOOST_TEST(text_at(stats, "/indices/i/shards/0/1/routing/primary") == "false");
  BOOST_TEST(text_at(cluster[1].call("POST", "/i/_forcemerge?primary_only"),
                     "/_shards/successful") == "3");
}

BOOST_AUTO_TEST_CASE(a_refresh_succeeds_without_a_node_that_has_just_died) {
  cluster[2].kill();
  BOOST_TEST(get("/i/_refresh").body == R"({"_shards":{"total":6,"successful":4,"failed":0}})");
}

BOOST_AUTO_TEST_CASE(a_refresh_fails_if_a_shard_has_no_copy) {
  cluster[0].call("PUT", "/i/_settings", R"({"number_of_replicas":0})");
  BOOST_REQUIRE(cluster.await_health("green"));
  cluster.primary_of("i", 0).kill();
  cluster.run_for(1s);
  const rest_answer refreshed = get("/i/_refresh");
  BOOST_TEST(refreshed.status == 503);
  BOOST_TEST(contains(refreshed.body, "shard [i][0] has no active copy"));
  BOOST_TEST(text_at(get("/_cluster/health?level=shards"), "/indices/i/shards/0/status") ==
             R"("red")");
  BOOST_TEST(text_at(get("/_cluster/allocation/explain"), "/can_allocate") ==
             R"("no_valid_shard_copy")");
}

BOOST_AUTO_TEST_CASE(a_node_that_does_not_answer_is_reported) {
  cluster[2].pause();
  const rest_answer nodes = get("/_nodes/process");
  BOOST_TEST(text_at(nodes, "/_nodes/successful") == "2");
  BOOST_TEST(text_at(nodes, "/_nodes/failures/0/type") == R"("failed_node_exception")");
  BOOST_TEST((nodes.took <= 5s));
}

BOOST_AUTO_TEST_CASE(health_follows_a_node_out_and_back) {
  cluster[2].kill();
  const rest_answer health = get("/_cluster/health?wait_for_nodes=2&wait_for_status=yellow");
  BOOST_TEST(text_at(health, "/status") == R"("yellow")");
  BOOST_TEST(text_at(health, "/unassigned_shards") == "2");
  BOOST_TEST(get("/_cluster/health?wait_for_status=green&timeout=1s").status == 408);
  BOOST_TEST(contains(get("/_cluster/allocation/explain").body, "node [n2], which is down"));
  BOOST_TEST(get("/_cat/allocation?h=shards,node&s=node").body == "2 UNASSIGNED\n2 n0\n2 n1\n");
  cluster[2].start();
  BOOST_TEST(get("/_cluster/health?wait_for_active_shards=all&wait_for_nodes=ge(3)").ok());
  BOOST_TEST(get("/_cluster/allocation/explain").status == 400);
}

BOOST_AUTO_TEST_CASE(a_drained_node_is_emptied_and_the_recoveries_are_listed) {
  cluster[0].call("PUT", "/_cluster/settings",
                  R"({"persistent":{"cluster.routing.allocation.exclude._name":"n2"}})");
  cluster.run_for(5s);
  BOOST_TEST(get("/_cat/allocation?h=node,shards&s=node").body == "n0 3\nn1 3\nn2 0\n");
  BOOST_TEST(contains(get("/_cat/recovery/i?h=type,stage,source_node").body, " done n"));
  BOOST_TEST(get("/i/_recovery").at("/i/shards").as_array().size() == 6);
  BOOST_TEST(get("/i/_recovery?active_only").body == "{}");
  BOOST_TEST(contains(get("/_cluster/allocation/explain?index=i&shard=0&primary=true").body,
                      "[cluster.routing.allocation.exclude._name] keeps copies off"));
}

BOOST_AUTO_TEST_CASE(cat_tables_choose_sort_align_and_convert) {
  get("/i/_refresh");
  BOOST_TEST(get("/_cat/indices?v&h=i,health,dc").body == "i health dc\ni green   4\n");
  BOOST_TEST(get("/_cat/nodes?h=n&s=name:desc&format=json").body ==
             R"([{"n":"n2"},{"n":"n1"},{"n":"n0"}])");
  BOOST_TEST(get("/_cat/shards?h=sh,pr&s=sh:desc,pr").body == "2 p\n2 r\n1 p\n1 r\n0 p\n0 r\n");
  BOOST_TEST(get("/_cat/indices?h=store.size&bytes=gb").body == "0\n");
  BOOST_TEST(get("/_cat/health?h=node.*").body == "3 3\n");
  BOOST_TEST(get("/_cat/shards?help").body.starts_with("index "));
  for (const char* bad : {"h=nothing", "s=nothing", "bytes=5kb", "time=ages", "format=xml"})
    BOOST_TEST(get(std::string{"/_cat/indices?"} + bad).status == 400, bad);
}

BOOST_AUTO_TEST_CASE(the_state_is_filtered_by_metric_and_index) {
  cluster[0].call("PUT", "/j", R"({"settings":{"blocks.write":true}})");
  const rest_answer all = get("/_cluster/state");
  BOOST_TEST(all.at("/nodes").as_object().size() == 3);
  BOOST_TEST(text_at(all, "/routing_table/indices/i/shards/2/1/state") == R"("STARTED")");
  BOOST_TEST(text_at(all, "/blocks/indices/j/8/levels") == R"(["write"])");
  const rest_answer part = get("/_cluster/state/metadata/i");
  BOOST_TEST(part.at("/metadata/indices/i/in_sync_allocations/0").as_array().size() == 2);
  BOOST_TEST(part.at("/metadata/indices/j").is_null());
  BOOST_TEST(part.at("/nodes").is_null());
  BOOST_TEST(get("/_cluster/state/metadat").status == 400);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
