#include <boost/test/unit_test.hpp>

#include "actors/cluster/allocation/explanation.hpp"
#include "tests/actors/allocation/model_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using enum copy_report::kind;

/// One shard with one replica, on three nodes.
struct one_shard : model_cluster {
  one_shard() : model_cluster(3) {
    add_index("i", 1, 1);
    settle();
    primary = shard("i").primary;
    for (const auto& [node, held] : copies()) {
      if (node != primary)
        (held == 0 ? spare : replica) = node;
    }
  }

  [[nodiscard]] bool is(const std::string& node, copy_state wanted) const {
    const shard_copy* copy = shard("i").copy_on(node);
    return copy != nullptr && copy->state == wanted;
  }
  [[nodiscard]] placement_explanation explain(std::size_t position) const {
    return explain_placement(state, list_copies(state, *state.find("i"), 0).at(position));
  }

  std::string primary;
  std::string replica;
  std::string spare;
};

BOOST_FIXTURE_TEST_SUITE(failover, one_shard)

BOOST_AUTO_TEST_CASE(one_plan_promotes_the_replica_and_evicts_the_lost_primary) {
  kill(primary);
  plan();
  BOOST_TEST(shard("i").primary == replica);
  BOOST_TEST(shard("i").primary_term == 2);
  BOOST_TEST(is(primary, copy_state::absent));
}

BOOST_AUTO_TEST_CASE(a_copy_waits_a_minute_for_its_node_and_is_then_replaced) {
  kill(replica);
  run_for(59s);
  BOOST_TEST(is(replica, copy_state::absent));
  BOOST_TEST(explain(1).decision == "allocation_delayed");
  run_for(1s);
  BOOST_TEST(is(spare, copy_state::in_sync));
  BOOST_TEST(is_green());
}

BOOST_AUTO_TEST_CASE(a_copy_that_nothing_can_replace_catches_up_when_its_node_returns) {
  set("cluster.routing.allocation.exclude._name", spare);
  kill(replica);
  run_for(1h);
  BOOST_TEST(explain(1).summary.ends_with("No other node can take it."));
  restart(replica);
  plan();
  BOOST_TEST(is(replica, copy_state::recovering));
  BOOST_TEST(copies_made == 2);
}

BOOST_AUTO_TEST_CASE(a_copy_on_a_node_that_was_removed_is_replaced_at_once) {
  kill(replica);
  state.remove_member(replica);
  settle();
  BOOST_TEST(is_green());
}

BOOST_AUTO_TEST_CASE(a_stale_copy_is_never_promoted) {
  kill(replica);
  settle();
  kill(primary);
  set_lease(primary, false);
  restart(replica);
  run_for(1h);
  BOOST_TEST(shard("i").primary == primary);
  BOOST_TEST(is(replica, copy_state::absent));
  BOOST_TEST(explain(0).decision == "no_valid_shard_copy");
  restart(primary);
  settle();
  BOOST_TEST(is_green());
}

BOOST_AUTO_TEST_CASE(when_all_copies_are_lost_together_any_of_them_brings_the_shard_back) {
  for (const std::string& id : {primary, replica}) {
    kill(id);
    set_lease(id, false);
  }
  run_for(1h);
  restart(replica);
  plan();
  BOOST_TEST(shard("i").primary == replica);
  BOOST_TEST(is(primary, copy_state::in_sync), "until the new primary has opened");
  settle();
  BOOST_TEST(is(primary, copy_state::absent));
}

BOOST_AUTO_TEST_CASE(a_primary_that_restarts_gives_way_and_stays_in_sync) {
  restart(primary);
  plan();
  BOOST_TEST(shard("i").primary == replica);
  BOOST_TEST(is(primary, copy_state::in_sync));
  settle();
  BOOST_TEST(is_green());
}

BOOST_AUTO_TEST_CASE(a_closed_index_keeps_its_placement_and_opens_in_a_new_term) {
  const shard_placement before = shard("i");
  set_closed("i", true);
  kill(primary);
  run_for(1h);
  BOOST_TEST((shard("i") == before));
  set_closed("i", false);
  settle();
  BOOST_TEST(shard("i").primary == replica);
  BOOST_TEST(shard("i").primary_term == 2);
}

BOOST_AUTO_TEST_CASE(reports_from_an_earlier_term_or_assignment_are_void) {
  const shard_placement& now_placed = shard("i");
  const copy_report valid{failed, "i", 0, 1, replica, now_placed.copy_on(replica)->assignment};
  BOOST_TEST(after_report(state, now_placed, valid).has_value());
  copy_report stale = valid;
  --stale.primary_term;
  BOOST_TEST(!after_report(state, now_placed, stale));
  stale = valid;
  ++stale.assignment;
  BOOST_TEST(!after_report(state, now_placed, stale));
  BOOST_TEST(!report(handed_over, "i", 0, replica));
}

BOOST_AUTO_TEST_CASE(a_primary_that_is_down_cannot_evict_its_replica) {
  state.set_allocation({{spare, 1}, {{primary, 1}}});
  report(failed, "i", 0, replica);
  BOOST_TEST(is(replica, copy_state::in_sync));
}

BOOST_AUTO_TEST_CASE(a_copy_that_keeps_failing_is_tried_after_growing_delays_and_then_elsewhere) {
  broken = {primary};
  report(failed, "i", 0, primary);
  run_for(999ms);
  BOOST_TEST(shard("i").primary == replica);
  BOOST_TEST(shard("i").copy_on(primary)->failures == 1);
  run_for(1ms);
  BOOST_TEST(shard("i").copy_on(primary)->failures == 2);
  BOOST_TEST(explain(1).summary.find("no space left") != std::string::npos);
  run_for(2s);
  BOOST_TEST(shard("i").copy_on(primary)->failures == 3);
  run_for(4s);
  BOOST_TEST(is(spare, copy_state::in_sync));
  BOOST_TEST(is_green());
}

BOOST_AUTO_TEST_CASE(the_last_copy_in_sync_is_retried_in_place_for_ever) {
  set("i", "index.number_of_replicas", "0");
  settle();
  broken = {primary};
  report(failed, "i", 0, primary);
  run_for(1h);
  BOOST_TEST(is(primary, copy_state::in_sync));
  BOOST_TEST(shard("i").copy_on(primary)->failures < 70);
  broken.clear();
  run_for(64s);
  BOOST_TEST(is_green());
}

BOOST_AUTO_TEST_CASE(a_shard_that_never_started_is_placed_again_without_delay) {
  add_index("new", 1, 0);
  plan();
  const std::string first = shard("new").primary;
  kill(first);
  settle();
  BOOST_TEST(shard("new").primary != first);
  BOOST_TEST(state.is_active(*state.find("new"), shard("new").copies.at(0)));
}

BOOST_AUTO_TEST_CASE(a_move_whose_target_is_lost_is_called_off) {
  set("cluster.routing.allocation.exclude._name", replica);
  plan();
  BOOST_TEST(list_copies(state, *state.find("i"), 0).at(1).moving_to->id == spare);
  kill(spare);
  settle();
  BOOST_TEST(is_green());
  BOOST_TEST(explain(1).decision == "no");
}

BOOST_AUTO_TEST_CASE(a_single_node_stays_in_its_first_term_and_heeds_no_switch) {
  model_cluster single{1, false};
  single.set("cluster.routing.allocation.enable", "none");
  single.add_index("i", 1, 1);
  single.settle();
  single.set_closed("i", true);
  single.set_closed("i", false);
  single.settle();
  single.report(failed, "i", 0, "a");
  single.run_for(1s);
  BOOST_TEST(single.shard("i").primary_term == 1);
  BOOST_TEST(single.state.is_active(*single.state.find("i"), single.shard("i").copies.at(0)));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
