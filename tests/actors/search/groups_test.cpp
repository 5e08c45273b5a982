#include <fmt/format.h>

#include <boost/test/data/test_case.hpp>
#include <set>
#include <span>
#include <tuple>

#include "tests/actors/search/fixtures.hpp"

namespace troupe {
namespace {

/// Random groups that span shards, and a judge that knows all documents.
struct grouped_documents {
  explicit grouped_documents(int seed) : world{{.nodes = 2, .seed = static_cast<unsigned>(seed)}} {
    std::mt19937_64& random = world.random();
    const bool is_keyword = seed % 2 == 0;
    index_recipe recipe{"w",
                        fmt::format(R"({{"properties":{{"g":{{"type":"{}"}},
                        "n":{{"type":"long"}},"p":{{"type":"long"}}}}}})",
                                    is_keyword ? "keyword" : "long"),
                        {},
                        1 + static_cast<std::uint32_t>(seed) % 3};
    // The larger number has a shard pass more groups than it surveys at first.
    const std::uint64_t group_count = seed < 2 ? 1500 : 25;
    for (std::uint64_t n = 0; n < (seed < 2 ? 900 : 80); ++n) {
      const std::string group = n % 9 == 0 ? "null" : std::to_string(random() % group_count);
      const std::uint64_t price = random() % 20;
      recipe.documents.push_back(fmt::format(R"({{"g":{},"n":{},"p":{}}})", group, n, price));
      if (price != 3)
        rows.emplace(price, n, group);
    }
    world.create_index(recipe);
  }

  /// The `sort` of each group's best hit, in order.
  [[nodiscard]] std::vector<std::string> expected() const {
    std::vector<std::string> best;
    std::set<std::string> seen;
    for (const auto& [price, n, group] : rows)
      if (seen.insert(group).second)
        best.push_back(fmt::format("[{},{}]", price, n));
    return best;
  }

  std::shared_ptr<const running_search> page(std::size_t size, const std::string& after) {
    return world.search(world.plan({"w"}, fmt::format(R"({{"size":{},"sort":["p","n"],
        "post_filter":{{"bool":{{"must_not":{{"term":{{"p":3}}}}}}}},"search_after":{},
        "collapse":{{"field":"g","total_groups":true}}}})",
                                                      size, after)));
  }

  simulation world;
  std::set<std::tuple<std::uint64_t, std::uint64_t, std::string>> rows;
};

BOOST_AUTO_TEST_SUITE(groups)

BOOST_DATA_TEST_CASE(pages_by_any_sort_give_each_group_once_and_count_all,
                     boost::unit_test::data::xrange(9), seed) {
  grouped_documents trial{seed};
  const std::vector<std::string> expected = trial.expected();
  const std::size_t size = 1 + expected.size() / 6;
  for (std::size_t first = 0; first <= expected.size(); first += size) {
    const auto found = trial.page(size, first == 0 ? "[-1,0]" : expected[first - 1]);
    const auto wanted = std::span{expected}.subspan(first, std::min(size, expected.size() - first));
    BOOST_TEST(each(found, "sort") == fmt::format("{}", fmt::join(wanted, " ")));
    BOOST_TEST(found->result().found.total_groups.value_or(0) == expected.size());
  }
  BOOST_TEST(trial.world.pinned_views() == 0);
}

BOOST_AUTO_TEST_CASE(a_hit_shows_the_inner_hits_of_its_group_beside_its_nested_ones) {
  simulation world;
  world.create_index({"w",
                      R"({"properties":{"g":{"type":"keyword"},"parts":{"type":"nested",
                      "properties":{"n":{"type":"long"}}}}})",
                      {R"({"g":"a","parts":[{"n":1}]})"}});
  const json_document reply{world
                                .search(world.plan({"w"}, R"({
      "query":{"nested":{"path":"parts","query":{"match_all":{}},"inner_hits":{}}},
      "collapse":{"field":"g","inner_hits":{"name":"group"}}})"))
                                ->reply()};
  BOOST_TEST(reply.root().find("hits")->find("hits")->begin()->find("inner_hits")->size() == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
