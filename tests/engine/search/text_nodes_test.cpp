#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <memory>
#include <set>

#include "engine/query/likeness.hpp"
#include "engine/query/text/phrase_graph.hpp"
#include "engine/search/expansion.hpp"
#include "engine/search/explanation.hpp"
#include "engine/search/searcher.hpp"
#include "tests/engine/search/model_collection.hpp"

namespace troupe {
namespace {

phrase_graph random_graph(const field_mapping& field, dice& random) {
  phrase_graph graph{{}, 1 + random.below(4), 4000};
  for (std::uint32_t from = 0; from < graph.last_node; ++from) {
    for (std::uint32_t count = 1 + random.below(3), made = 0; made < count; ++made) {
      const std::uint32_t to = from + 1 + (made == 0 ? 0 : random.below(graph.last_node - from));
      const bool is_prefix = to == graph.last_node && random.one_in(4);
      graph.edges.push_back({&field, "w" + std::to_string(random.below(3) + (is_prefix ? 11 : 0)),
                             from, to, random.one_in(5) ? 2U : 1U, is_prefix});
    }
  }
  return graph;
}

/// How many of the edges that leave `node` begin a path to the end at `position`.
std::size_t paths_at(const phrase_graph& graph, const model_document::field& text,
                     std::uint32_t node, std::uint32_t position) {
  std::size_t count = 0;
  for (const phrase_graph::edge& each : graph.edges) {
    const auto stands_here = [&](const auto& term) {
      return (each.is_prefix ? term.first.starts_with(each.term) : term.first == each.term) &&
             std::ranges::binary_search(term.second, position);
    };
    if (each.from == node && std::ranges::any_of(text.terms, stands_here) &&
        (each.to == graph.last_node || paths_at(graph, text, each.to, position + each.advance) > 0))
      ++count;
  }
  return count;
}

std::size_t frequency_of(const phrase_graph& graph, const model_document& document) {
  const auto text = document.fields.find(graph.edges.front().field);
  if (text == document.fields.end())
    return 0;
  std::size_t frequency = 0;
  for (const auto& term : text->second.terms)
    for (const std::uint32_t position : term.second)
      frequency += paths_at(graph, text->second, 0, position);
  return frequency;
}

/// Zero if the explanation names none.
double explained_frequency(const explanation& why) {
  double found = why.description.starts_with("phraseFreq=") ? why.value : 0;
  for (const explanation& detail : why.details)
    found += explained_frequency(detail);
  return found;
}

BOOST_AUTO_TEST_SUITE(text_nodes)

BOOST_AUTO_TEST_CASE(a_graph_occurs_wherever_one_of_its_paths_does) {
  const model_collection collection{3, 150};
  const field_mapping& body = collection.fields().body;
  std::size_t matches = 0;
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    dice random{seed};
    const auto graph = std::make_shared<const phrase_graph>(random_graph(body, random));
    const searcher fast{collection.segments(), {phrase_graph_query{&body, graph}}};
    for (doc_id doc = 0; doc < collection.documents().size(); ++doc) {
      const std::size_t expected = frequency_of(*graph, collection.documents()[doc]);
      const std::optional<float> score = fast.score_of(doc);
      BOOST_TEST_INFO_SCOPE("seed " << seed << ", document " << doc);
      BOOST_TEST_REQUIRE(score.has_value() == (expected > 0));
      if (!score)
        continue;
      ++matches;
      const explanation why = fast.explain(doc);
      BOOST_TEST_REQUIRE(explained_frequency(why) == static_cast<double>(expected));
      BOOST_TEST_REQUIRE(static_cast<float>(why.value) == *score);
    }
  }
  BOOST_TEST(matches > 100U);
}

BOOST_AUTO_TEST_CASE(more_like_this_picks_the_rarest_words_that_are_common_enough) {
  const model_collection collection{0, 300};
  const field_mapping& body = collection.fields().body;
  likeness like;
  like.max_terms = 4;
  like.minimum = "50%";
  like.of_texts.push_back({{&collection.fields().note, &body}, {}});
  std::set<std::pair<std::ptrdiff_t, std::string>> by_rarity;
  for (int number = 10; number < 100; ++number) {
    const std::string term = "w" + std::to_string(number);
    like.of_texts[0].words.push_back({term, 2});
    const auto holds = [&](const model_document& each) {
      return each.fields.contains(&body) && each.fields.at(&body).terms.contains(term);
    };
    if (const auto count = std::ranges::count_if(collection.documents(), holds); count >= 5)
      by_rarity.emplace(count, term);
  }
  bool_query expected;
  expected.minimum_should_match = 2;
  for (auto each = by_rarity.begin(); expected.should.size() < 4; ++each)
    expected.should.push_back({term_query{&body, each->second}});

  const query chosen =
      expand_node(more_like_this_query{std::make_shared<const likeness>(std::move(like))},
                  collection.segments());
  BOOST_CHECK(std::get<bool_query>(chosen.node).should == std::vector<query>{{expected}});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
