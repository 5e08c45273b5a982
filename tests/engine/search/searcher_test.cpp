#include "engine/search/searcher.hpp"

#include <hwy/targets.h>

#include <bit>
#include <boost/test/unit_test.hpp>
#include <cmath>

#include "engine/search/bm25.hpp"
#include "engine/search/rewrite.hpp"
#include "tests/engine/search/exhaustive_search.hpp"
#include "tests/engine/search/random_search.hpp"

namespace troupe {
namespace {

using boost::test_tools::per_element;

/// Each hit as its document and, if `scored`, the bits of its score.
std::vector<std::uint64_t> exactly(const ranked_hits& found, bool scored) {
  std::vector<std::uint64_t> hits;
  for (const ranked_hit hit : found.hits)
    hits.push_back(hit.doc * std::uint64_t{10'000'000'000} +
                   (scored ? std::bit_cast<std::uint32_t>(hit.score) : 0));
  return hits;
}

void expect_same(const ranked_hits& found, const ranked_hits& expected, const ranking& order) {
  const bool scored = order.sort.empty() || order.track_scores;
  BOOST_TEST_REQUIRE(exactly(found, scored) == exactly(expected, scored), per_element());
  BOOST_TEST_REQUIRE((found.sort_values == expected.sort_values));
  BOOST_TEST_REQUIRE((found.groups == expected.groups));
  BOOST_TEST_REQUIRE(found.total <= expected.total);
  BOOST_TEST_REQUIRE((found.total == expected.total || found.total > order.count_up_to));
  if (scored && order.after.empty() && !expected.hits.empty())
    BOOST_TEST_REQUIRE(found.max_score == expected.max_score);
}

/// Asks for what follows one of the hits in `page`, or for the hits that score as well as it.
void continue_from(const ranked_hits& page, ranking& order, dice& random) {
  const std::size_t last = random.below(page.hits.size());
  const auto values = std::span{page.sort_values};
  if (!order.sort.empty()) {
    const auto own = values.subspan(last * order.sort.size(), order.sort.size());
    order.after.assign(own.begin(), own.end());
  } else if (order.collapse != nullptr || random.one_in(2)) {
    order.after = {page.hits[last].score};
  } else {
    order.score_floor = page.hits[last].score;
  }
}

void compare_searches(std::uint64_t seed, std::size_t root_count, int searches) {
  const model_collection collection{seed, root_count};
  for (int search = 0; search < searches; ++search) {
    BOOST_TEST_CONTEXT("seed " << seed << ", search " << search) {
      dice random{seed * 1000 + static_cast<std::uint64_t>(search)};
      const query wanted = random_query(collection, random);
      const all_scores scores = score_everything(collection.documents(), rewrite(wanted));
      const searcher fast{collection.segments(), wanted};
      for (int round = 0; round < 3; ++round) {
        ranking order = round == 0 ? ranking{} : random_ranking(collection, random);
        const ranked_hits page = rank_everything(collection.documents(), scores, order);
        expect_same(fast.rank(order), page, order);
        if (page.hits.empty())
          continue;
        BOOST_TEST_REQUIRE(fast.can_match());
        continue_from(page, order, random);
        expect_same(fast.rank(order), rank_everything(collection.documents(), scores, order),
                    order);
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE(searching)

BOOST_AUTO_TEST_CASE(small_collections_give_the_hits_and_bits_of_scoring_every_document) {
  for (std::uint64_t seed = 0; seed < 48; ++seed)
    compare_searches(seed, 1 + seed * seed / 2, 50);
}

BOOST_AUTO_TEST_CASE(large_collections_give_the_hits_and_bits_of_scoring_every_document) {
  for (std::uint64_t seed = 102; seed < 104; ++seed)
    compare_searches(seed, 36'000, 120);
}

BOOST_AUTO_TEST_CASE(every_instruction_set_gives_the_same_hits) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    BOOST_TEST_CONTEXT(hwy::TargetName(target))
    compare_searches(200, 5000, 60);
  }
  hwy::SetSupportedTargetsForTest(0);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

BOOST_AUTO_TEST_CASE(rewriting_changes_scores_only_by_rounding) {
  const model_collection collection{0, 300};
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    dice random{seed};
    const query wanted = random_query(collection, random, 3);
    const all_scores before = score_everything(collection.documents(), wanted);
    const all_scores after = score_everything(collection.documents(), rewrite(wanted));
    const auto same = [](std::optional<float> left, std::optional<float> right) {
      return left && right ? std::abs(*left - *right) <= 1e-5F * *left : left == right;
    };
    BOOST_TEST_REQUIRE(std::equal(before.begin(), before.end(), after.begin(), same),
                       "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(a_segment_scores_as_the_whole_does_under_its_statistics) {
  const model_collection collection{6, 4000};
  BOOST_TEST_REQUIRE(collection.segments().segments().size() > 1);
  const view first{{collection.segments().segments().front()}};
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    dice random{seed};
    const query wanted = random_query(collection, random);
    all_scores scores = score_everything(collection.documents(), rewrite(wanted));
    std::fill(scores.begin() + first.doc_count(), scores.end(), std::nullopt);
    searcher part{first, wanted};
    part.use_statistics(searcher{collection.segments(), wanted}.local_statistics());
    BOOST_TEST_CONTEXT("seed " << seed)
    expect_same(part.rank({}), rank_everything(collection.documents(), scores, {}), {});
  }
}

BOOST_AUTO_TEST_CASE(a_range_outside_the_values_cannot_match) {
  const model_collection collection{0, 100};
  const auto times = [&collection](key_range range) {
    return searcher{collection.segments(), {number_query{&collection.fields().time, {range}}}};
  };
  BOOST_TEST(times({0, 1000}).can_match());
  BOOST_TEST(!times({1000, 2000}).can_match());
}

BOOST_AUTO_TEST_CASE(a_search_stops_when_told_to) {
  const model_collection collection{0, 60'000};
  ranking order;
  order.sort = {{.by = sort_key::source::score, .descending = false, .missing = {}}};
  order.count_up_to = ranking::count_all;
  const ranked_hits found =
      searcher{collection.segments(), {match_all_query{}}}.rank(order, [] { return true; });
  BOOST_TEST(found.stopped);
  BOOST_TEST(found.total < 60'000U);
  BOOST_TEST(found.hits.size() == 10U);
}

BOOST_AUTO_TEST_CASE(bm25_gives_the_bits_that_elasticsearch_gives) {
  const bm25_field field{{}, 1000, 123'456};
  const float weight = field.weight(1, field.idf(10));
  const float score = weight - weight / (1 + 3 * field.factors()[encode_norm(100)]);
  BOOST_TEST(std::bit_cast<std::uint32_t>(score) == 0x40f0a396U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
