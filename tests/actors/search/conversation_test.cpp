#include <boost/test/data/test_case.hpp>
#include <caf/actor_system.hpp>
#include <caf/binary_deserializer.hpp>
#include <caf/binary_serializer.hpp>
#include <set>

#include "actors/runtime/actor.hpp"
#include "actors/search/spawn.hpp"
#include "actors/shard/local_shard.hpp"
#include "engine/phases/search_request.hpp"
#include "tests/actors/search/fixtures.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using boost::unit_test::data::xrange;
using fetch_request = wire<schema::FetchRequest>;
using release_request = wire<schema::ReleaseRequest>;

constexpr std::string_view oaks = R"({"query":{"match":{"text":"oak yew"}}})";
constexpr std::string_view grouped = R"({"query":{"match":{"text":"oak yew"}},"size":3,
    "collapse":{"field":"kind","inner_hits":[{"name":"a"},{"name":"b","sort":"price"}]}})";
constexpr std::array varied_searches{
    oaks,
    grouped,
    std::string_view{R"({"query":{"match":{"text":"elm"}},"from":7,"size":9})"},
    std::string_view{R"({"query":{"match":{"text":"oak"}},"size":2,"track_total_hits":12})"},
    std::string_view{R"({"sort":[{"price":"desc"},"kind"],"size":4,"track_total_hits":false})"},
    std::string_view{R"({"sort":["kind"],"size":30})"}};

const error lost_link{errors::io, "the link is lost"};

search_options varied_options(std::mt19937_64& random) {
  return {
      .type = random() % 2 == 0 ? search_type::query_then_fetch : search_type::dfs_query_then_fetch,
      .allow_partial_results = random() % 2 == 0,
      .max_concurrent_shard_requests = 1 + random() % 4};
}

simulation_options varied_world(std::uint64_t seed) {
  return {.nodes = 3, .seed = seed, .readers = seed % 2 == 0 ? reader_limits{} : nothing_inline};
}

/// Delivers letters in order until the oldest holds a `T`.
template <class T>
void deliver_until(simulation& world) {
  while (!world.post().peek(0).holds<T>()) {
    world.post().deliver(0);
    world.settle();
  }
}

BOOST_AUTO_TEST_SUITE(conversation)

BOOST_DATA_TEST_CASE(no_node_has_more_queries_in_flight_than_allowed, xrange(1, 5), limit) {
  simulation world{{.nodes = 2, .seed = static_cast<std::uint64_t>(limit)}};
  world.create_index(woods("w", 12));
  const auto search = world.start(
      world.plan({"w"}, oaks, {.max_concurrent_shard_requests = static_cast<std::size_t>(limit)}));
  std::array<int, 2> most{};
  do {
    std::array<int, 2> in_flight{};
    for (std::size_t i = 0; i < world.post().in_transit(); ++i)
      if (const letter& mail = world.post().peek(i);
          mail.holds<query_request>() || mail.holds<wire<schema::QueryResult>>())
        most.at(mail.node) = std::max(most.at(mail.node), ++in_flight.at(mail.node));
  } while (world.step());
  BOOST_TEST(most[0] == limit);
  BOOST_TEST(most[1] == limit);
  BOOST_TEST(search->result().found.hits.size() == 10);
}

BOOST_AUTO_TEST_CASE(local_shards_are_asked_in_turn_and_told_what_is_already_known) {
  simulation world;
  world.create_index(woods("w", 5));
  const auto search = world.start(world.plan(
      {"w"}, R"({"query":{"match":{"text":"oak"}},"size":2,"track_total_hits":3})", {}, true));
  BOOST_TEST(world.post().in_transit() == 1);
  world.run();
  const auto queries = sent<query_request>(world);
  BOOST_REQUIRE(queries.size() == 5);
  BOOST_TEST(queries[0].details->getScoreFloor() < 0);
  BOOST_TEST(queries[0].details->getCountUpTo() == 3);
  BOOST_TEST(queries[1].details->getScoreFloor() > 0);
  BOOST_TEST(queries[4].details->getScoreFloor() >= queries[1].details->getScoreFloor());
  BOOST_TEST(queries[4].details->getCountUpTo() == 0);
  BOOST_TEST((search->result().found.total == total_hits{3, true}));
}

BOOST_AUTO_TEST_CASE(costly_local_shards_are_searched_on_every_core) {
  simulation world{{.readers = nothing_inline}};
  world.create_index(woods("w", 5));
  world.jobs(0).hold(job_kind::search);
  const auto search = world.search(world.plan({"w"}, oaks, {}, true));
  BOOST_TEST(world.jobs(0).queued() == world.jobs(0).parallelism());
  world.jobs(0).release(job_kind::search);
  world.run();
  BOOST_TEST(search->result().found.hits.size() == 10);
}

BOOST_AUTO_TEST_CASE(a_cheap_search_does_not_wait_for_a_costly_one_on_the_same_reader) {
  simulation world;
  world.create_index(woods("w", 1));
  world.jobs(0).hold(job_kind::search);
  const auto costly = world.search(world.plan({"w"}, R"({"size":10000})"));
  const auto cheap = world.search(world.plan({"w"}, oaks));
  BOOST_TEST(costly->answers.empty());
  BOOST_TEST(cheap->result().found.hits.size() == 10);
}

BOOST_DATA_TEST_CASE(any_order_of_replies_gives_the_same_result, xrange(6), seed) {
  simulation world{varied_world(seed)};
  world.create_index(woods("w", 7));
  for (const std::string_view body : varied_searches) {
    const std::string expected =
        world.search(world.plan({"w"}, body, {.max_concurrent_shard_requests = 7}))->reply();
    BOOST_TEST(mentions(expected, "_source"));
    for (std::size_t limit = 1; limit <= 3; ++limit) {
      const search_options options{.max_concurrent_shard_requests = limit};
      BOOST_TEST(world.search(world.plan({"w"}, body, options, limit == 2))->reply() == expected);
    }
  }
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_AUTO_TEST_CASE(global_statistics_give_the_same_scores_on_one_shard_as_on_five) {
  simulation world{{.nodes = 2}};
  world.create_index(woods("one", 1));
  world.create_index(woods("five", 5));
  const std::string_view body = R"({"query":{"bool":{"should":[{"match":{"text":"oak yew"}},
      {"match_phrase":{"text":"elm oak"}}]}},"sort":["_score","n"],"size":60,
      "collapse":{"field":"kind","inner_hits":{"name":"a"}}})";
  const search_options global{.type = search_type::dfs_query_then_fetch};
  const auto whole = world.search(world.plan({"one"}, body, global));
  BOOST_TEST(sent<statistics_request>(world).empty());
  const auto split = world.search(world.plan({"five"}, body, global));
  BOOST_TEST(sent<statistics_request>(world).size() == 5);
  BOOST_TEST(each(split, "sort") == each(whole, "sort"));
  BOOST_TEST(each(split->result().found.inner_hits.at(0), "_score") ==
             each(whole->result().found.inner_hits.at(0), "_score"));
  BOOST_TEST(each(world.search(world.plan({"five"}, body)), "sort") != each(whole, "sort"));
}

BOOST_AUTO_TEST_CASE(shards_that_cannot_match_are_not_queried) {
  simulation world;
  world.create_index(woods("w", 5));
  const search_options filtering{.pre_filter_shard_size = 1};
  const auto some =
      world.search(world.plan({"w"}, R"({"query":{"range":{"n":{"gte":58}}}})", filtering));
  BOOST_TEST(each(some, "_id") == "58 59");
  BOOST_TEST(some->result().shards.skipped == 3);
  BOOST_TEST(sent<query_request>(world).size() == 2);
  const auto none = world.search(world.plan({"w"}, R"({"query":{"term":{"n":-1}}})", filtering));
  BOOST_TEST(none->result().shards.skipped == 4);
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_AUTO_TEST_CASE(a_sort_by_a_field_asks_the_best_shards_first_and_spares_the_hopeless) {
  simulation world;
  world.create_index(woods("w", 5));
  const auto search = world.search(
      world.plan({"w"}, R"({"sort":{"n":"desc"},"size":1,"track_total_hits":false})", {}, true));
  BOOST_TEST(each(search, "_id") == "59");
  BOOST_REQUIRE(sent<query_request>(world).size() == 1);
  BOOST_TEST(sent<query_request>(world)[0].details->getTarget().getShard().getNumber() == 4);
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_AUTO_TEST_CASE(only_shards_with_winners_are_fetched_from_and_the_others_are_released) {
  simulation world;
  world.create_index(woods("w", 5));
  BOOST_TEST(each(world.search(world.plan({"w"}, R"({"sort":"n","from":6,"size":2})")), "_id") ==
             "6 7");
  std::multiset<std::uint32_t> fetched;
  std::multiset<std::uint32_t> released;
  for (const auto& request : sent<fetch_request>(world))
    fetched.insert(request->getContext().getSlot());
  for (const auto& request : sent<release_request>(world))
    released.insert(request->getContext().getSlot());
  BOOST_TEST((fetched == std::multiset<std::uint32_t>{1, 2}));
  BOOST_TEST((released == std::multiset<std::uint32_t>{0, 3, 4}));
}

BOOST_AUTO_TEST_CASE(a_single_shard_answers_query_and_fetch_in_one_reply) {
  simulation world;
  world.create_index(woods("w", 1));
  BOOST_TEST(each(world.search(world.plan({"w"}, R"({"sort":"n","from":6,"size":2})")), "_id") ==
             "6 7");
  BOOST_TEST(world.post().history().size() == 2);
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_AUTO_TEST_CASE(a_fetch_reads_the_view_that_was_queried) {
  simulation world;
  world.create_index(woods("w", 2));
  const auto search = world.start(world.plan({"w"}, R"({"sort":"n","size":1,"_source":"n"})"));
  deliver_until<fetch_request>(world);
  world.write("w", 0, "0", R"({"n":1000})");
  world.shard(0, "w", 0).store().refresh([](const error*) {});
  world.run();
  BOOST_TEST(each(search, "_source") == R"({"n":0})");
}

BOOST_AUTO_TEST_CASE(a_search_waits_for_the_refresh_that_an_idle_shard_skipped) {
  simulation world;
  world.create_index(woods("w", 2));
  world.write("w", 1, "new", R"({"n":1000})");
  const std::string_view body = R"({"query":{"term":{"n":1000}}})";
  BOOST_TEST(each(world.search(world.plan({"w"}, body)), "_id") == "");
  world.shard(0, "w", 1).skip_refresh();
  BOOST_TEST(each(world.search(world.plan({"w"}, body, {}, true)), "_id") == "new");
}

BOOST_AUTO_TEST_CASE(a_failed_copy_gives_way_to_the_next) {
  simulation world{{.nodes = 2}};
  world.create_index(woods("w", 4, 2));
  const std::string expected = world.search(world.plan({"w"}, oaks))->reply();
  world.fail_shard(0, "w", 0);
  world.fail_shard(1, "w", 3);
  BOOST_TEST(world.search(world.plan({"w"}, oaks))->reply() == expected);
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_AUTO_TEST_CASE(a_failed_shard_fails_the_search_unless_partial_results_are_allowed) {
  simulation world;
  world.create_index(woods("w", 3));
  world.fail_shard(0, "w", 1);
  const auto strict = world.search(world.plan({"w"}, "{}"));
  BOOST_TEST(status_of(strict->answers.at(0)) == 503);
  BOOST_TEST(mentions(strict->reply(), R"("reason":"Partial shards failure","phase":"query")"));
  BOOST_TEST(mentions(strict->reply(), R"("failed_shards":[{"shard":1,"index":"w")"));

  const search_options lenient{.allow_partial_results = true};
  const auto partial = world.search(world.plan({"w"}, "{}", lenient));
  BOOST_TEST(partial->result().found.total->value == 40);
  BOOST_TEST(mentions(partial->reply(), R"("total":3,"successful":2,"skipped":0,"failed":1)"));

  const auto hopeless = world.search(world.plan({"w"}, R"({"sort":"nothing"})", lenient));
  BOOST_TEST(mentions(hopeless->reply(), "all shards failed"));
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_DATA_TEST_CASE(the_countdown_fires_once_after_the_last_shard_whatever_becomes_of_each,
                     xrange(20), seed) {
  simulation world{{.nodes = 5, .seed = static_cast<std::uint64_t>(seed)}};
  world.create_index(woods("w", 5));
  const auto search =
      world.start(world.plan({"w"}, R"({"sort":"n","size":4})", {.allow_partial_results = true}));
  deliver_until<fetch_request>(world);

  // Shard 4 has no winner. Each of the others has one, and its fetch may fail or get lost.
  std::string expected_ids;
  bool lost_any = false;
  for (int slot = 0; slot < 4; ++slot) {
    BOOST_TEST(search->answers.empty());
    const bool reaches_reader = world.random()() % 2 == 0;
    const auto fate = world.random()() % 3;
    std::size_t number = 0;
    if (reaches_reader || fate == 0) {
      world.post().deliver(0);
      world.settle();
      number = world.post().in_transit() - 1;
    }
    if (fate == 0) {
      world.post().deliver(number);
      expected_ids += fmt::format("{}{}", expected_ids.empty() ? "" : " ", slot);
    } else if (fate == 1) {
      world.post().fail(number, lost_link);
    } else {
      world.post().drop(number);
      lost_any = true;
    }
    world.settle();
  }
  BOOST_TEST(search->answers.size() == (lost_any ? 0 : 1));
  world.advance(reader_patience);
  world.run();
  BOOST_TEST(search->answers.size() == 1);
  BOOST_TEST(each(search, "_id") == expected_ids);
  BOOST_TEST(search->result().shards.failures.size() + search->result().found.hits.size() == 4);
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_DATA_TEST_CASE(a_search_answers_once_and_unpins_all_whatever_fails_or_is_lost, xrange(8),
                     seed) {
  simulation_options options = varied_world(seed);
  options.readers.keep_alive = 24h * 365;  // So that the sweep hides no leak.
  simulation world{options};
  world.create_index(woods("w", 4, 2));
  for (const std::string_view body : varied_searches) {
    const auto search = world.start(world.plan({"w"}, body, varied_options(world.random())));
    while (search->answers.empty() || world.post().in_transit() > 0) {
      if (world.post().in_transit() == 0) {
        world.advance(reader_patience);
        continue;
      }
      const std::size_t number = world.post().pick(world.random());
      const auto fate =
          world.post().peek(number).holds<release_request>() ? 9 : world.random()() % 10;
      if (fate == 0)
        world.post().drop(number);
      else if (fate == 1)
        world.post().fail(number, lost_link);
      else
        world.post().deliver(number);
      world.settle();
    }
    BOOST_TEST(search->answers.size() == 1);
    BOOST_TEST(world.pinned_views() == 0);
  }
}

BOOST_DATA_TEST_CASE(cancelling_at_any_moment_unpins_every_view, xrange(2), seed) {
  simulation world{varied_world(seed)};
  world.create_index(woods("w", 3));
  const search_options global{.type = search_type::dfs_query_then_fetch};
  long most_pinned = 0;
  for (int moment = 0;; moment += 1 + moment / 16) {
    const auto search = world.start(world.plan({"w"}, grouped, global));
    for (int step = 0; step < moment; ++step)
      world.step();
    if (!search->answers.empty())
      break;
    most_pinned = std::max(most_pinned, world.pinned_views());
    search->cancel();
    world.run();
    BOOST_TEST(search->reply().starts_with("task_cancelled_exception"));
    BOOST_TEST(world.pinned_views() == 0);
  }
  BOOST_TEST(most_pinned >= 3);
}

BOOST_AUTO_TEST_CASE(cancelling_stops_the_work_that_shards_have_queued) {
  simulation world{{.readers = nothing_inline}};
  world.create_index(woods("w", 2));
  world.jobs(0).hold(job_kind::search);
  world.search(world.plan({"w"}, oaks))->cancel();
  world.run();
  world.jobs(0).release(job_kind::search);
  world.run();
  BOOST_TEST(sent<wire<schema::QueryResult>>(world).empty());
  BOOST_TEST(sent<caf::error>(world).size() == 2);
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_AUTO_TEST_CASE(a_timeout_gives_what_was_found_without_the_shard_that_is_late) {
  simulation world{{.nodes = 3}};
  world.create_index(woods("w", 3));
  for (const auto allow_partial : {std::optional<bool>{}, std::optional{false}}) {
    const auto search = world.start(
        world.plan({"w"}, R"({"timeout":"2s"})", {.allow_partial_results = allow_partial}));
    world.post().deliver(0);
    world.settle();
    world.post().drop(world.post().in_transit() - 1);
    world.run();
    world.advance(2s);
    BOOST_TEST(search->answers.empty());
    world.advance(1s);
    world.run();
    if (allow_partial.has_value()) {
      BOOST_TEST(mentions(search->reply(), "search_timeout_exception"));
    } else {
      BOOST_TEST(search->result().timed_out);
      BOOST_TEST(search->result().found.total->value == 40);
      BOOST_TEST(search->result().found.hits.size() == 10);
    }
    BOOST_TEST(world.pinned_views() == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_shard_stops_ranking_at_the_deadline_and_its_hits_so_far_are_fetched) {
  constexpr std::size_t enough_to_be_interrupted = 35'000;
  simulation world{{.readers = nothing_inline}};
  world.create_index({"w", R"({"properties":{"t":{"type":"text"}}})",
                      std::vector<std::string>(enough_to_be_interrupted, R"({"t":"a"})")});
  world.jobs(0).hold(job_kind::search);
  const auto search = world.search(
      world.plan({"w"}, R"({"query":{"match":{"t":"a"}},"sort":{"_score":"asc"},"timeout":"1s"})"));
  world.advance(1s);
  world.jobs(0).release(job_kind::search);
  world.run();
  BOOST_TEST(search->result().timed_out);
  BOOST_TEST(search->result().found.hits.size() == 10);
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_AUTO_TEST_CASE(a_view_whose_release_is_lost_is_unpinned_after_the_keep_alive) {
  simulation world;
  world.create_index(woods("w", 2));
  const auto search = world.start(world.plan({"w"}, R"({"sort":"n","size":1})"));
  deliver_until<release_request>(world);
  world.post().drop(0);
  world.run();
  BOOST_TEST(each(search, "_id") == "0");
  world.advance(reader_limits{}.keep_alive);
  BOOST_TEST(world.pinned_views() == 1);
  world.advance(reader_limits{}.keep_alive);
  BOOST_TEST(world.pinned_views() == 0);
}

BOOST_AUTO_TEST_CASE(a_reader_refuses_contexts_and_jobs_past_its_limits) {
  reader_limits few_jobs = nothing_inline;
  few_jobs.max_jobs = 2;
  for (const reader_limits limits : {reader_limits{.max_contexts = 2}, few_jobs}) {
    simulation world{{.readers = limits}};
    world.create_index(woods("w", 3));
    world.jobs(0).hold(job_kind::search);
    const auto search = world.search(world.plan({"w"}, oaks));
    world.jobs(0).release(job_kind::search);
    world.run();
    BOOST_TEST(status_of(search->answers.at(0)) == 429);
    BOOST_TEST(world.pinned_views() == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_batch_runs_a_bounded_number_of_searches_and_each_fails_alone) {
  simulation world;
  world.create_index(woods("w", 1));
  std::vector<search_outcome> outcomes;
  const auto plan_of = [&world](std::size_t place) {
    return world.plan({"w"}, fmt::format(R"({{"size":{}}})", place == 1 ? -1 : int(place)));
  };
  ask(spawn_batch(world.context()), search_batch{6, 2, plan_of},
      [&](outcome<batch_report> report) { outcomes = std::move(report.value().outcomes); });
  world.settle();
  BOOST_TEST(world.post().in_transit() == 2);
  while (world.step())
    BOOST_TEST(world.post().in_transit() <= 2);
  BOOST_REQUIRE(outcomes.size() == 6);
  BOOST_TEST(status_of(outcomes[1]) == 400);
  for (const std::size_t place : {0, 2, 3, 4, 5})
    BOOST_TEST(std::get<search_result>(outcomes[place]).found.hits.size() == place);
}

BOOST_AUTO_TEST_CASE(a_request_reaches_another_node_whole_and_unparsed) {
  simulation world;
  world.create_index(woods("w", 1));
  std::ignore = world.search(world.plan({"w"}, grouped));
  query_request request = sent<query_request>(world).at(1);
  std::vector<char> bytes;
  caf::binary_serializer out{world.context().system, bytes};
  BOOST_REQUIRE(!inspect(static_cast<caf::serializer&>(out), request));
  query_request received;
  caf::binary_deserializer in{world.context().system, bytes};
  BOOST_REQUIRE(!inspect(static_cast<caf::deserializer&>(in), received));
  const parsed_search search{std::get<wire<schema::Search>>(received.search)};
  BOOST_TEST(search.request().inner_hits.at(1).name == "b");
  BOOST_TEST(received.details->getTarget().hasGroup());
  BOOST_TEST(!received.pacer);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
