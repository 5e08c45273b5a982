#include <boost/test/unit_test.hpp>

#include "tests/actors/allocation/model_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

BOOST_AUTO_TEST_SUITE(who_is_down)

BOOST_AUTO_TEST_CASE(a_node_that_most_have_lost_is_down_at_once_even_if_it_was_the_allocator) {
  model_cluster cluster{3};
  BOOST_TEST(cluster.state.allocation().holder.id == "a");
  cluster.kill("a");
  cluster.settle();
  BOOST_TEST(cluster.down() == "a");
  BOOST_TEST(cluster.state.allocation().holder.id == "b");
  cluster.restart("a");
  cluster.settle();
  BOOST_TEST(cluster.down() == "");
  BOOST_TEST(cluster.state.allocation().holder.id == "b");
}

BOOST_AUTO_TEST_CASE(a_lone_report_waits_for_others_and_then_counts_against_the_silent_node) {
  model_cluster cluster{2};
  cluster.kill("a");
  cluster.run_for(599ms);
  BOOST_TEST(cluster.down() == "");
  cluster.run_for(1ms);
  BOOST_TEST(cluster.down() == "a");
}

BOOST_AUTO_TEST_CASE(a_node_that_is_cut_off_does_not_win_by_reporting_first) {
  model_cluster cluster{3};
  cluster.lose("a", "b");
  cluster.run_for(200ms);
  cluster.lose("a", "c");
  cluster.run_for(200ms);
  cluster.lose("b", "a");
  cluster.lose("c", "a");
  cluster.run_for(1min);
  BOOST_TEST(cluster.down() == "a");
  cluster.heal();
  cluster.settle();
  BOOST_TEST(cluster.down() == "");
}

BOOST_AUTO_TEST_CASE(of_two_that_have_lost_each_other_the_one_with_the_only_copy_stays) {
  for (const std::string keeper : {"a", "b"}) {
    model_cluster cluster{3};
    cluster.add_index("i", 1, 0);
    cluster.set("i", "index.routing.allocation.require._name", keeper);
    cluster.settle();
    cluster.cut("a", "b");
    cluster.run_for(1h);
    BOOST_TEST(cluster.down() == (keeper == "a" ? "b" : "a"));
  }
}

BOOST_AUTO_TEST_CASE(a_report_about_an_earlier_run_does_not_count) {
  model_cluster cluster{3};
  cluster.kill("c");
  cluster.restart("c");
  cluster.run_for(1min);
  BOOST_TEST(cluster.down() == "");
}

BOOST_AUTO_TEST_CASE(a_node_that_is_linked_but_has_no_lease_is_down_after_ten_seconds) {
  model_cluster cluster{3};
  cluster.set_lease("a", false);
  cluster.run_for(9s);
  BOOST_TEST(cluster.down() == "");
  BOOST_TEST(cluster.state.allocation().holder.id == "b");
  cluster.run_for(1s);
  BOOST_TEST(cluster.down() == "a");
}

BOOST_AUTO_TEST_CASE(nothing_moves_when_all_leases_lapse_and_come_back_one_by_one) {
  model_cluster cluster{3};
  cluster.add_index("i", 6, 1);
  cluster.settle();
  const auto before = cluster.state.placements("i");
  for (const char* id : {"a", "b", "c"})
    cluster.set_lease(id, false);
  cluster.run_for(1h);
  cluster.set_lease("c", true);
  cluster.run_for(1h);
  cluster.set_lease("b", true);
  cluster.run_for(5s);
  cluster.set_lease("a", true);
  cluster.run_for(1h);
  BOOST_TEST(cluster.state.placements("i") == before);
}

BOOST_AUTO_TEST_CASE(the_only_survivor_carries_on_once_the_others_leases_have_lapsed) {
  model_cluster cluster{3};
  cluster.kill("a");
  cluster.kill("b");
  cluster.run_for(3s);
  cluster.set_lease("a", false);
  cluster.set_lease("b", false);
  cluster.settle();
  BOOST_TEST(cluster.down() == "ab");
}

BOOST_AUTO_TEST_CASE(a_node_that_was_given_up_on_takes_over_if_the_others_die) {
  model_cluster cluster{3};
  cluster.cut("c", "a");
  cluster.cut("c", "b");
  cluster.settle();
  for (const char* id : {"a", "b"}) {
    cluster.kill(id);
    cluster.set_lease(id, false);
  }
  cluster.run_for(10s);
  BOOST_TEST(cluster.down() == "ab");
  BOOST_TEST(cluster.state.allocation().holder.id == "c");
}

BOOST_AUTO_TEST_CASE(a_smaller_side_that_was_up_first_gives_way) {
  model_cluster cluster{3};
  cluster.state.set_allocation({{"a", 1}, {{"b", 1}, {"c", 1}}});
  cluster.cut("a", "b");
  cluster.cut("a", "c");
  cluster.run_for(10s);
  BOOST_TEST(cluster.down() == "a");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
