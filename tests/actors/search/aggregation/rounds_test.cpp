#include <boost/test/unit_test.hpp>

#include "actors/runtime/links.hpp"
#include "engine/phases/aggregation_memory.hpp"
#include "tests/actors/search/fixtures.hpp"

namespace troupe {
namespace {

/// Each shard has many values of its own twice, and all have the value `shared` once. So it is the
/// commonest, and no shard's first answer names it.
index_recipe hidden_winner(std::uint32_t copies) {
  constexpr std::uint32_t shards = 3;
  index_recipe recipe{"w", R"({"properties":{"kind":{"type":"keyword"}}})", {}, shards, copies};
  for (std::uint32_t shard = 0; shard < shards; ++shard) {
    std::string own;
    for (int value = 0; value < 3000; ++value)
      own += fmt::format(R"({}"{}-{}")", value == 0 ? "" : ",", shard, value);
    recipe.documents.push_back(fmt::format(R"({{"kind":[{}]}})", own));
  }
  for (std::uint32_t shard = 0; shard < shards; ++shard)
    recipe.documents.emplace_back(std::string{recipe.documents[shard]});
  recipe.documents.insert(recipe.documents.end(), shards, R"({"kind":"shared"})");
  return recipe;
}

constexpr std::string_view commonest_kind =
    R"({"size":2,"_source":false,"aggs":{"a":{"terms":{"field":"kind","size":1}}}})";

BOOST_AUTO_TEST_SUITE(aggregation_rounds)

BOOST_AUTO_TEST_CASE(a_node_may_die_at_any_moment_of_a_search_that_refines) {
  simulation world{{.nodes = 3}};
  world.create_index(hidden_winner(2));
  const std::string expected = world.search(world.plan({"w"}, commonest_kind))->reply();
  BOOST_TEST(mentions(expected, R"("buckets":[{"key":"shared","doc_count":3}])"));
  BOOST_TEST(!sent<refine_request>(world).empty());
  for (int moment = 0;; moment += 2) {
    const auto search = world.start(world.plan({"w"}, commonest_kind));
    for (int step = 0; step < moment; ++step)
      world.step();
    if (!search->answers.empty())
      break;
    for (world.settle(); world.post().in_transit() > 0; world.settle()) {
      const std::size_t number = world.post().pick(world.random());
      if (world.post().peek(number).node == 1)
        world.post().fail(number, {errors::link_lost, "the link is lost"});
      else
        world.post().deliver(number);
    }
    BOOST_TEST(search->reply() == expected, "at moment " << moment);
  }
}

BOOST_AUTO_TEST_CASE(a_search_that_is_cancelled_at_any_moment_leaves_no_view_and_no_memory) {
  simulation world{{.nodes = 2, .readers = nothing_inline}};
  world.create_index(hidden_winner(1));
  const std::size_t used_before = aggregation_memory().used();
  for (int moment = 0, finished = 0; finished == 0; moment += 2) {
    const auto search = world.start(world.plan({"w"}, commonest_kind));
    for (int step = 0; step < moment; ++step)
      world.step();
    finished = static_cast<int>(search->answers.size());
    search->cancel();
    world.settle();
    world.run();
    BOOST_TEST(world.pinned_views() == 0);
    BOOST_TEST(aggregation_memory().used() == used_before);
  }
}

BOOST_AUTO_TEST_CASE(top_hits_are_the_hits_of_the_same_search) {
  simulation world{{.nodes = 2}};
  world.create_index(woods("w", 4));
  for (const std::string_view page :
       {R"("size":7)", R"("from":3,"size":40,"explain":true)",
        R"("size":9,"sort":[{"kind":"desc"},"price"])",
        R"("size":9,"sort":[{"kind":{"missing":"_first"}},"_score"],"track_scores":true)",
        R"("size":1,"sort":{"n":"desc"},"highlight":{"fields":{"text":{}}})"}) {
    const std::string body = fmt::format(
        R"({{"query":{{"match":{{"text":"oak yew"}}}},{0},"aggs":{{"a":{{"top_hits":{{{0}}}}}}}}})",
        page);
    const json_document reply{world.search(world.plan({"w"}, body))->reply()};
    BOOST_TEST(reply.root().find("aggregations")->find("a")->find("hits")->raw() ==
               reply.root().find("hits")->raw());
  }
}

BOOST_AUTO_TEST_CASE(only_an_aggregation_that_ignores_the_query_keeps_shards_from_being_skipped) {
  simulation world;
  world.create_index(woods("w", 4));
  const auto skipped = [&world](std::string_view aggregation) {
    const std::string body =
        fmt::format(R"({{"query":{{"term":{{"n":0}}}},"aggs":{{"a":{}}}}})", aggregation);
    return world.search(world.plan({"w"}, body, {.pre_filter_shard_size = 1}))
        ->result()
        .shards.skipped;
  };
  BOOST_TEST(skipped(R"({"sum":{"field":"n"}})") == 3U);
  BOOST_TEST(skipped(R"({"global":{}})") == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
