#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <map>
#include <random>

#include "engine/base/error.hpp"
#include "tests/engine/store/test_shard.hpp"

namespace troupe {
namespace {

constexpr std::string_view sorted_mappings =
    R"({"properties":{"n":{"type":"long"},"t":{"type":"text"},
        "a":{"type":"nested","properties":{"v":{"type":"long"}}}}})";

BOOST_AUTO_TEST_SUITE(index_sorting)

BOOST_AUTO_TEST_CASE(merges_keep_the_order_and_what_was_deleted_while_they_ran) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937_64 random{seed};
    test_shard shard{manual_executor{seed}};
    shard.configure(R"({"index.sort.field":"n","index.merge.policy.segments_per_tier":2})",
                    sorted_mappings);
    shard.open();
    document_map expected;
    std::map<std::string, std::uint64_t> ranks;
    for (int round = 0; round < 12; ++round) {
      std::vector<test_write> writes;
      for (int count = 0; count < 15; ++count) {
        const std::string id = std::to_string(random() % 80);
        if (random() % 4 == 0) {
          expected.erase(id);
          writes.push_back({DELETE, id});
        } else {
          ranks[id] = random() % 30;
          expected[id] =
              fmt::format(R"({{"n":{},"a":[{}]}})", ranks[id], count % 2 == 0 ? "{},{}" : "");
          writes.push_back({INDEX, id, expected[id]});
        }
      }
      shard.write(writes);
      shard.refresh();
      BOOST_TEST_REQUIRE((shard.visible() == expected), "seed " << seed);
    }
    shard.force_merge({.max_segments = 1});
    shard.refresh();
    const bool is_sorted = std::ranges::is_sorted(
        shard.visible_ids(), {}, [&ranks](const std::string& id) { return ranks.at(id); });
    BOOST_TEST_REQUIRE((is_sorted && shard.visible() == expected), "seed " << seed);
    shard.close();
  }
}

BOOST_AUTO_TEST_CASE(a_sort_that_does_not_fit_the_mapping_is_refused) {
  for (const auto& [sort, reason] : {std::pair{R"("field":"x")", "unknown index sort field:[x]"},
                                     {R"("field":"t")", "docvalues not found"},
                                     {R"("field":"a.v")", "under nested object [a]"},
                                     {R"("order":"asc")", "size mismatch"},
                                     {R"("field":"n","mode":"sum")", "Illegal index sort mode"},
                                     {R"("field":"n","missing":1)", "Illegal missing"}}) {
    std::string refusal;
    try {
      test_shard{}.configure(fmt::format(R"({{"index.sort":{{{}}}}})", sort), sorted_mappings);
    } catch (const error& failure) {
      refusal = failure.reason();
    }
    BOOST_TEST(refusal.find(reason) != std::string::npos, sort << " gave " << refusal);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
