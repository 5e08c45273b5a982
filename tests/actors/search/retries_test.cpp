#include <boost/test/data/test_case.hpp>

#include "actors/runtime/links.hpp"
#include "tests/actors/search/fixtures.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using boost::unit_test::data::xrange;

constexpr std::string_view collapsing = R"({"query":{"match":{"text":"oak yew"}},"size":3,
    "collapse":{"field":"kind","inner_hits":{"name":"a"}}})";

/// Runs to the end, with nothing getting to or from one node.
void run_without(simulation& world, std::size_t dead) {
  for (world.settle(); world.post().in_transit() > 0; world.settle()) {
    const std::size_t number = world.post().pick(world.random());
    if (world.post().peek(number).node == dead)
      world.post().fail(number, {errors::link_lost, "the link is lost"});
    else
      world.post().deliver(number);
  }
}

/// The one copy of the second shard of `w` is not open where the first plan has it.
struct misplaced {
  misplaced() {
    world.create_index(woods("w", 2, 2));
    world.fail_shard(1, "w", 1);
  }

  /// The copy is found on the first node once the shards have been looked for that often.
  std::shared_ptr<const running_search> search(int looks_needed, search_options options = {},
                                               std::string_view body = "{}") {
    search_plan plan = world.plan({"w"}, body, options);
    const auto on = [whole = plan.scope](std::uint32_t node) {
      auto scope = std::make_shared<search_scope>(*whole);
      scope->shards[1].copies = {node};
      return scope_ptr{scope};
    };
    plan.scope = on(1);
    plan.find_scope = [this, on, looks_needed](callback<scope_ptr> next) {
      next(on(++looks < looks_needed ? 1 : 0));
    };
    return world.search(std::move(plan));
  }

  std::chrono::milliseconds wait_for(const running_search& running) {
    std::chrono::milliseconds waited{};
    for (; running.answers.empty() && waited < 1min; waited += 10ms) {
      world.advance(10ms);
      world.run();
    }
    return waited;
  }

  simulation world{{.nodes = 2}};
  int looks = 0;
};

BOOST_AUTO_TEST_SUITE(retries)

BOOST_DATA_TEST_CASE(with_one_replica_a_node_may_die_at_any_moment, xrange(3), dead) {
  simulation world{{.nodes = 3, .seed = static_cast<std::uint64_t>(dead)}};
  world.create_index(woods("w", 3, 2));
  const search_options global{.type = search_type::dfs_query_then_fetch};
  const std::string expected = world.search(world.plan({"w"}, collapsing, global))->reply();
  int moment = 0;
  for (;; ++moment) {
    const auto search = world.start(world.plan({"w"}, collapsing, global));
    for (int step = 0; step < moment; ++step)
      world.step();
    if (!search->answers.empty())
      break;
    run_without(world, static_cast<std::size_t>(dead));
    BOOST_TEST(search->reply() == expected);
  }
  BOOST_TEST(moment > 30);
}

BOOST_AUTO_TEST_CASE(the_clients_own_error_goes_to_no_other_copy) {
  simulation world{{.nodes = 2}};
  world.create_index(woods("w", 1, 2));
  BOOST_TEST(status_of(world.search(world.plan({"w"}, R"({"sort":"no"})"))->answers.at(0)) == 400);
  BOOST_TEST(sent<query_request>(world).size() == 1);
}

BOOST_FIXTURE_TEST_CASE(a_copy_that_has_moved_is_found_by_planning_again, misplaced) {
  const auto running = search(3);
  BOOST_TEST(wait_for(*running).count() == 100);
  BOOST_TEST(running->result().found.total->value == 60);
  BOOST_TEST(running->result().took.count() == 100);
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_FIXTURE_TEST_CASE(retries_end_and_end_sooner_if_partial_results_will_do, misplaced) {
  const auto strict = search(100);
  BOOST_TEST(world.pinned_views() == 0);
  BOOST_TEST(wait_for(*strict).count() == 1500);
  BOOST_TEST(mentions(strict->reply(), R"("failed_shards":[{"shard":1,"index":"w")"));
  const auto lenient = search(100, {.allow_partial_results = true});
  BOOST_TEST(wait_for(*lenient).count() == 20);
  BOOST_TEST(lenient->result().found.total->value == 30);
  BOOST_TEST(wait_for(*search(100, {}, R"({"timeout":"250ms"})")).count() == 100);
}

BOOST_FIXTURE_TEST_CASE(a_search_that_waits_to_be_retried_can_be_cancelled, misplaced) {
  const auto running = search(100);
  running->cancel();
  world.run();
  BOOST_TEST(running->reply().starts_with("task_cancelled_exception"));
  const int looks_before = looks;
  world.advance(1min);
  BOOST_TEST(looks == looks_before);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
