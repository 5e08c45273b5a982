#include <algorithm>
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>

#include "tests/actors/allocation/model_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using boost::unit_test::data::xrange;

/// How many copies of the shard share a zone, at most.
int worst_crowd(const model_cluster& cluster, const shard_placement& shard) {
  std::map<std::string, int> zones;
  int worst = 0;
  for (const shard_copy& copy : shard.copies)
    worst = std::max(worst, ++zones[cluster.state.find_member(copy.node)->zone]);
  return worst;
}

int recovering(const model_cluster& cluster, const std::string& index) {
  int count = 0;
  for (const auto& shard : cluster.state.placements(index)->shards)
    count += std::ranges::count(shard->copies, copy_state::recovering, &shard_copy::state);
  return count;
}

/// Does anything to a cluster that users or faults can.
class mischief {
public:
  mischief(model_cluster& cluster, int seed, bool with_zones)
      : random(seed), cluster_(cluster), with_zones_(with_zones) {
    for (int i = 0; i < 4; ++i)
      add_node();
    add_index();
  }

  void strike() {
    const std::string node = any(cluster_.state.members())->id;
    const index_ptr index = any(cluster_.state.indices());
    switch (below(11)) {
      case 0:
        return add_node();
      case 1:
        return add_index();
      case 2:
        cluster_.kill(node);
        dead_.insert(node);
        return cluster_.set_lease(node, below(2) == 0);
      case 3:
      case 4:
        dead_.erase(node);
        return cluster_.restart(node);
      case 5:
        return cluster_.cut(node, any(cluster_.state.members())->id);
      case 6:
        return cluster_.heal();
      case 7:
        return cluster_.set("cluster.routing.allocation.exclude._id", drained = node);
      case 8:
        return cluster_.set(index->name, "index.number_of_replicas", std::to_string(below(3)));
      case 9:
        return cluster_.set_closed(index->name, below(3) == 0);
      default:
        if (const auto& copies = cluster_.shard(index->name).copies; !copies.empty())
          cluster_.report(copy_report::kind::failed, index->name, 0, any(copies).node);
    }
  }

  void end() {
    for (const std::string& node : dead_)
      cluster_.restart(node);
    cluster_.heal();
    for (const index_ptr& index : std::vector{cluster_.state.indices()})
      cluster_.set_closed(index->name, false);
  }

  int below(std::size_t limit) { return static_cast<int>(random() % limit); }

  std::mt19937 random;
  std::string drained;

private:
  template <class Item>
  Item any(const std::vector<Item>& items) {
    return items[below(items.size())];
  }
  void add_node() {
    const std::size_t number = cluster_.state.members().size();
    cluster_.add_node("n" + std::to_string(number), with_zones_ ? std::to_string(number % 2) : "");
  }
  void add_index() {
    const int shards = 1 + below(8);
    cluster_.add_index("i" + std::to_string(cluster_.state.indices().size()), shards, below(3));
  }

  model_cluster& cluster_;
  bool with_zones_;
  std::set<std::string> dead_;
};

/// Returns the node that is drained at the end, if any. The model checks each step for safety.
std::string weather_faults(model_cluster& cluster, int seed, bool with_zones) {
  mischief faults{cluster, seed, with_zones};
  for (int step = 0; step < 40; ++step) {
    faults.strike();
    for (int round = faults.below(6); round > 0; --round) {
      cluster.plan(&faults.random);
      cluster.report(&faults.random);
      cluster.now += std::chrono::milliseconds{1 << faults.below(17)};
    }
  }
  faults.end();
  cluster.run_for(1h);
  return faults.drained;
}

BOOST_AUTO_TEST_SUITE(placement)

BOOST_DATA_TEST_CASE(after_any_faults_the_cluster_comes_to_rest_green_and_even, xrange(60), seed) {
  model_cluster cluster{0};
  const std::string drained = weather_faults(cluster, seed, false);
  const auto without_drained = [&](std::map<std::string, int> counts) {
    BOOST_TEST(counts[drained] == 0);
    counts.erase(drained);
    return counts;
  };
  BOOST_TEST(cluster.is_green());
  BOOST_TEST(spread(without_drained(cluster.copies())) <= 1);
  for (const index_ptr& index : cluster.state.indices())
    BOOST_TEST(spread(without_drained(cluster.copies(index->name))) <= 1);
}

BOOST_DATA_TEST_CASE(after_any_faults_every_shard_is_spread_over_the_zones, xrange(30), seed) {
  model_cluster cluster{0};
  weather_faults(cluster, seed, true);
  BOOST_TEST(cluster.is_green());
  for (const index_ptr& index : cluster.state.indices()) {
    for (const auto& shard : cluster.state.placements(index->uuid)->shards)
      BOOST_TEST(worst_crowd(cluster, *shard) <= static_cast<int>(index->replicas / 2 + 1));
  }
}

BOOST_DATA_TEST_CASE(a_new_index_is_placed_evenly_in_one_plan, xrange(2, 8) * xrange(1, 13), nodes,
                     shards) {
  model_cluster cluster{nodes};
  cluster.add_index("i", shards, 1);
  cluster.plan();
  BOOST_TEST(recovering(cluster, "i") == 2 * shards);
  BOOST_TEST(spread(cluster.copies()) <= 1);
  cluster.settle();
  BOOST_TEST(spread(cluster.primaries()) <= 1);
  BOOST_TEST(cluster.copies_made == 2 * shards);
}

BOOST_AUTO_TEST_CASE(a_node_that_joins_gets_its_share_and_nothing_else_moves) {
  model_cluster cluster{4};
  cluster.add_index("i", 20, 1);
  cluster.add_index("j", 10, 1);
  cluster.settle();
  cluster.copies_made = 0;
  cluster.add_node("e");
  cluster.add_node("f", "", false);
  cluster.plan();
  BOOST_TEST(recovering(cluster, "i") + recovering(cluster, "j") == 2);
  cluster.settle();
  BOOST_TEST(cluster.copies_made == 12);
  BOOST_TEST(spread(cluster.copies()) == 0);
  BOOST_TEST(spread(cluster.primaries()) == 0);
}

BOOST_AUTO_TEST_CASE(a_node_that_returns_gets_its_primaries_back_without_any_copying) {
  model_cluster cluster{3};
  cluster.add_index("i", 6, 1);
  cluster.settle();
  cluster.kill("b");
  cluster.settle();
  cluster.restart("b");
  cluster.settle();
  BOOST_TEST(spread(cluster.primaries()) == 0);
  BOOST_TEST(cluster.copies_made == 12);
}

BOOST_AUTO_TEST_CASE(a_drained_primary_is_copied_then_hands_over_and_only_then_is_dropped) {
  model_cluster cluster{1};
  cluster.add_index("i", 1, 0);
  cluster.settle();
  cluster.add_node("b");
  cluster.set("cluster.routing.allocation.exclude._ip", "10.*.1");
  cluster.plan();
  BOOST_TEST(!cluster.plan());
  cluster.report();
  cluster.plan();
  BOOST_TEST(cluster.shard("i").successor == "b");
  BOOST_TEST(!cluster.plan());
  cluster.report();
  BOOST_TEST(cluster.shard("i").primary == "b");
  BOOST_TEST(cluster.shard("i").copies.size() == 2);
  cluster.plan();
  BOOST_TEST(cluster.is_green());
}

BOOST_AUTO_TEST_CASE(an_index_goes_only_where_its_filters_allow) {
  model_cluster cluster{0};
  for (const char* id : {"a", "b", "c", "d"})
    cluster.add_node(id, *id < 'd' ? "east" : "west");
  cluster.add_index("i", 4, 0);
  cluster.set("i", "index.routing.allocation.require.zone", "east");
  cluster.set("i", "index.routing.allocation.include._name", "b,c,d");
  cluster.set("i", "index.routing.allocation.exclude._id", "c");
  cluster.settle();
  BOOST_TEST(cluster.copies().at("b") == 4);
}

BOOST_AUTO_TEST_CASE(the_switches_hold_back_replicas_and_balancing) {
  model_cluster cluster{2};
  cluster.set("cluster.routing.allocation.enable", "none");
  cluster.set("cluster.routing.rebalance.enable", "none");
  cluster.add_index("i", 3, 1);
  cluster.settle();
  BOOST_TEST(cluster.copies_made == 0);
  cluster.set("cluster.routing.allocation.enable", "primaries");
  cluster.settle();
  BOOST_TEST(cluster.copies_made == 3);
  cluster.set("cluster.routing.allocation.enable", "all");
  cluster.settle();
  cluster.add_node("c");
  cluster.settle();
  BOOST_TEST(cluster.copies_made == 6);
  cluster.set("i", "index.routing.rebalance.enable", "all");
  cluster.settle();
  BOOST_TEST(spread(cluster.copies()) == 0);
}

BOOST_AUTO_TEST_CASE(a_node_on_which_copies_fail_is_left_alone_for_a_while) {
  model_cluster cluster{2};
  cluster.add_index("i", 6, 0);
  cluster.settle();
  cluster.add_node("c");
  cluster.broken = {"c"};
  cluster.run_for(4min);
  BOOST_TEST(cluster.is_green());
  BOOST_TEST(cluster.copies_made == 8);
  cluster.broken.clear();
  cluster.run_for(2min);
  BOOST_TEST(spread(cluster.copies()) == 0);
}

BOOST_AUTO_TEST_CASE(in_a_large_cluster_a_lost_node_s_primaries_go_to_many_others_in_one_plan) {
  model_cluster cluster{0};
  for (int node = 100; node < 200; ++node)
    cluster.add_node(std::to_string(node));
  for (int index = 0; index < 100; ++index)
    cluster.add_index(std::to_string(index), 50, 1);
  cluster.settle();
  BOOST_TEST(cluster.copies_made == 10'000);
  BOOST_TEST(spread(cluster.primaries()) == 0);
  cluster.kill("150");
  cluster.plan();
  auto primaries = cluster.primaries();
  BOOST_TEST(!primaries.contains("150"));
  BOOST_TEST(spread(primaries) <= 5);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
