#include "engine/search/searcher.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <bit>
#include <boost/test/unit_test.hpp>
#include <cmath>

#include "engine/search/explanation.hpp"
#include "engine/search/rewrite.hpp"
#include "engine/search/similarity.hpp"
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

/// Whether it has alternatives, of which a shard weighs only those that it has.
bool has_alternatives(const query& wanted) {
  bool found = std::holds_alternative<synonym_query>(wanted.node) ||
               std::holds_alternative<combined_query>(wanted.node);
  if (const auto* phrase = std::get_if<phrase_query>(&wanted.node))
    found = std::ranges::adjacent_find(phrase->terms, {}, &phrase_term::position) !=
            phrase->terms.end();
  for_each_clause(wanted, [&found](const query& clause, clause_role /*role*/) {
    found = found || has_alternatives(clause);
  });
  return found;
}

/// What is left of a query's scores under some limits.
struct limited_scores {
  limited_scores(const model_collection& collection, all_scores scores, const search_limits& limits)
      : visited(std::move(scores)), hits(visited.size()) {
    const all_scores passed = score_everything(
        collection.documents(), limits.post_filter.value_or(query{match_all_query{}}));
    std::uint64_t count = 0;
    for (std::size_t doc = 0; doc < visited.size(); ++doc) {
      const model_document& document = collection.documents()[doc];
      if (document.nested || document.deleted || visited[doc] < limits.min_score)
        visited[doc].reset();
      count += visited[doc] && passed[doc] ? 1 : 0;
      is_cut = limits.terminate_after > 0 && count > limits.terminate_after;
      if (is_cut)
        visited[doc].reset();
      if (passed[doc])
        hits[doc] = visited[doc];
    }
  }

  all_scores visited;
  all_scores hits;
  bool is_cut = false;
};

all_scores visit_all(const searcher& fast, const view& documents, bool post_filtered) {
  all_scores seen(documents.doc_count());
  const auto note = [&](const match_batch& batch) {
    for (std::size_t i = 0; i < batch.docs.size(); ++i)
      seen[documents.base(batch.segment) + batch.docs[i]] = batch.scores[i];
  };
  fast.for_each_match({true, post_filtered}, note, [] { return false; });
  return seen;
}

BOOST_AUTO_TEST_SUITE(searching)

BOOST_AUTO_TEST_CASE(limits_leave_the_hits_that_filtering_every_score_does) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const model_collection collection{seed, 900};
    for (std::uint64_t search = 0; search < 60; ++search) {
      dice random{seed * 100 + search};
      const query wanted = random_query(collection, random);
      search_limits limits{.terminate_after = random.among({0U, 0U, 1U, 40U, 600U}),
                           .is_profiled = random.one_in(2)};
      if (random.one_in(2))
        limits.post_filter = random_query(collection, random, 1);
      if (random.one_in(2))
        limits.min_score = random.among({0.5F, 1.0F, 3.0F});
      const limited_scores expected{
          collection, score_everything(collection.documents(), rewrite(wanted)), limits};
      const searcher fast{collection.segments(), wanted, limits};
      const ranking order = random_ranking(collection, random);
      BOOST_TEST_CONTEXT("seed " << seed << ", search " << search) {
        const ranked_hits found = fast.rank(order);
        expect_same(found, rank_everything(collection.documents(), expected.hits, order), order);
        BOOST_TEST_REQUIRE(fast.terminated_early() == expected.is_cut);
        BOOST_TEST_REQUIRE((!limits.is_profiled || fast.documents_examined() >= found.hits.size()));
        BOOST_TEST_REQUIRE((visit_all(fast, collection.segments(), false) == expected.visited));
        BOOST_TEST_REQUIRE((visit_all(fast, collection.segments(), true) == expected.hits));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(single_scores_and_explanations_have_the_bits_of_ranked_scores) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const model_collection collection{seed * 2 + 2, 300};
    for (std::uint64_t search = 0; search < 60; ++search) {
      dice random{seed * 100 + search};
      const query wanted = random_query(collection, random);
      const all_scores scores = score_everything(collection.documents(), rewrite(wanted));
      const searcher fast{collection.segments(), wanted};
      std::vector<doc_id> docs(200);
      std::ranges::generate(docs, [&] { return random.below(scores.size()); });
      const all_scores found = fast.scores_of(docs);
      for (std::size_t i = 0; i < docs.size(); ++i) {
        bool agrees = found[i] == scores[docs[i]];
        if (i < 10) {
          const explanation why = fast.explain(docs[i]);
          agrees = agrees && fast.score_of(docs[i]) == found[i] &&
                   (why.matches ? found[i] == static_cast<float>(why.value) : !found[i]);
        }
        BOOST_REQUIRE_MESSAGE(agrees, "seed " << seed << ", search " << search << ", " << docs[i]);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(small_collections_give_the_hits_and_bits_of_scoring_every_document) {
  for (std::uint64_t seed = 0; seed < 48; ++seed)
    compare_searches(seed, 1 + seed * seed / 2, 50);
}

BOOST_AUTO_TEST_CASE(large_collections_give_the_hits_and_bits_of_scoring_every_document) {
  for (std::uint64_t seed = 102; seed < 104; ++seed)
    compare_searches(seed, 36'000, 120);
}

BOOST_AUTO_TEST_CASE(rivals_and_synonyms_are_pruned_across_windows_without_losing_a_hit) {
  for (const std::uint64_t seed : {0U, 6U}) {
    const model_collection collection{seed, 36'000};
    const field_mapping* body = &collection.fields().body;
    const auto term = [body](const char* text) { return query{term_query{body, text}}; };
    const std::vector<query> clauses{
        {synonym_query{body, {"w1", "w9", "w200"}}},
        {dis_max_query{{term("w0"), term("w30")}, 0.3F}},
        {combined_query{{{body, "w2", 1}, {&collection.fields().note, "w2", 3}}}},
        {phrase_query{body, {{"w0", 0}, {"w1", 1}}, 2}},
    };
    std::vector<query> queries = clauses;
    queries.push_back({bool_query{{}, {}, clauses, {}}});
    for (std::size_t index = 0; index < queries.size(); ++index) {
      const all_scores scores = score_everything(collection.documents(), queries[index]);
      ranking order;
      order.count_up_to = 0;
      BOOST_TEST_CONTEXT("seed " << seed << ", query " << index)
      expect_same(searcher{collection.segments(), queries[index]}.rank(order),
                  rank_everything(collection.documents(), scores, order), order);
    }
  }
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
    if (has_alternatives(wanted))
      continue;
    all_scores scores = score_everything(collection.documents(), rewrite(wanted));
    std::fill(scores.begin() + first.doc_count(), scores.end(), std::nullopt);
    searcher part{first, wanted};
    part.use_statistics(searcher{collection.segments(), wanted}.local_statistics());
    BOOST_TEST_CONTEXT("seed " << seed)
    expect_same(part.rank({}), rank_everything(collection.documents(), scores, {}), {});
  }
}

BOOST_AUTO_TEST_CASE(a_term_that_is_also_blended_keeps_its_own_pooled_frequency) {
  const model_collection collection{0, 300};
  const field_mapping* body = &collection.fields().body;
  dice random{0};
  const std::string term = collection.draw_term(*body, random);
  const query both{dis_max_query{{{term_query{body, term}}, {term_query{body, term, 299}}}, 0.5F}};
  const ranked_hits local = searcher{collection.segments(), both}.rank({});
  BOOST_TEST_REQUIRE(!local.hits.empty());
  searcher pooled{collection.segments(), both};
  pooled.use_statistics(pooled.local_statistics());
  expect_same(pooled.rank({}), local, {});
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
  const similarity model{{}, 1000, 123'456};
  const float score = model.score(model.curve(1, model.idf(10)), 3, encode_norm(100));
  BOOST_TEST(std::bit_cast<std::uint32_t>(score) == 0x40f0a396U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
