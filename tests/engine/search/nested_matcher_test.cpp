#include <fmt/format.h>

#include <algorithm>
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>
#include <numeric>
#include <random>

#include "engine/search/explanation.hpp"
#include "engine/search/searcher.hpp"
#include "tests/engine/fetch/indexed_documents.hpp"

namespace troupe {
namespace {

using boost::unit_test::data::xrange;
using scores = std::vector<float>;

constexpr std::string_view mappings = R"({"properties":{
  "a":{"type":"nested","properties":{"b":{"type":"nested","properties":{"t":{"type":"text"}}}}},
  "c":{"type":"nested","properties":{"t":{"type":"text"}}}}})";
constexpr std::array<std::string_view, 5> modes{"none", "avg", "sum", "min", "max"};

/// Documents with the numbers that a view gives their parts: each `a` follows its own `b`s.
struct random_blocks {
  struct root {
    doc_id doc;
    /// For each `a`, its `b`s.
    std::vector<std::vector<doc_id>> parts;
  };

  explicit random_blocks(std::mt19937& source) : random(source) {
    for (auto& segment : segments)
      for (unsigned count = 1 + random() % 150; count > 0; --count)
        segment.push_back(next_root());
  }

  std::string texts(unsigned count, std::vector<doc_id>& docs) {
    std::vector<std::string> objects;
    for (; count > 0; --count) {
      std::string words;
      for (unsigned size = 1 + random() % 6; size > 0; --size)
        words += fmt::format("w{} ", random() % (1 + random() % 12));
      objects.push_back(fmt::format(R"({{"t":"{}"}})", words));
      docs.push_back(next++);
    }
    return fmt::format("[{}]", fmt::join(objects, ","));
  }

  std::string next_root() {
    root made{};
    std::vector<doc_id> others;
    const std::string first = texts(random() % 2, others);
    std::vector<std::string> objects;
    for (unsigned count = random() % 4; count > 0; --count, ++next) {
      const unsigned size = random() % 60 == 0 ? 200 : random() % 3;
      objects.push_back(fmt::format(R"({{"b":{}}})", texts(size, made.parts.emplace_back())));
    }
    made.doc = next++;
    roots.push_back(std::move(made));
    return fmt::format(R"({{"c":{},"a":[{}]}})", first, fmt::join(objects, ","));
  }

  std::mt19937& random;
  doc_id next = 0;
  std::vector<root> roots;
  std::vector<indexed_documents::sources> segments{2};
};

void add_combined(const scores& parts, std::string_view mode, scores& out) {
  if (parts.empty())
    return;
  const double sum = std::accumulate(parts.begin(), parts.end(), 0.0);
  if (mode == "min" || mode == "max")
    out.push_back(mode == "min" ? std::ranges::min(parts) : std::ranges::max(parts));
  else
    out.push_back(
        mode == "none"
            ? 0
            : static_cast<float>(sum / (mode == "avg" ? static_cast<double>(parts.size()) : 1)));
}

/// Scores each innermost document alone. An empty `inner` mode skips the level between.
std::vector<std::pair<float, doc_id>> slow_hits(const random_blocks& blocks, const searcher& leaves,
                                                std::string_view outer, std::string_view inner) {
  std::vector<std::pair<float, doc_id>> hits;
  for (const random_blocks::root& root : blocks.roots) {
    scores children;
    for (const std::vector<doc_id>& part : root.parts) {
      scores own;
      for (const doc_id doc : part)
        if (const auto score = leaves.score_of(doc))
          (inner.empty() ? children : own).push_back(*score);
      add_combined(own, inner, children);
    }
    scores whole;
    add_combined(children, outer, whole);
    if (!whole.empty())
      hits.emplace_back(whole.front(), root.doc);
  }
  std::ranges::stable_sort(
      hits, [](const auto& left, const auto& right) { return left.first > right.first; });
  return hits;
}

std::string nested(std::string_view path, std::string_view mode, std::string_view clause) {
  return fmt::format(R"({{"nested":{{"path":"{}","score_mode":"{}","query":{}}}}})", path, mode,
                     clause);
}

BOOST_AUTO_TEST_SUITE(nested_queries)

BOOST_DATA_TEST_CASE(pruned_parents_equal_those_of_scoring_every_child, xrange(12U), seed) {
  std::mt19937 random{seed};
  const random_blocks blocks{random};
  const indexed_documents index{mappings, blocks.segments};
  for (const std::string_view outer : modes) {
    // The clause matches at the other path too, which must not count.
    const std::string leaf =
        fmt::format(R"({{"multi_match":{{"query":"w{} w{}","fields":["a.b.t","c.t"]}}}})",
                    random() % 12, random() % 12);
    const std::string_view inner = random() % 2 == 0 ? "" : modes[random() % modes.size()];
    const std::string clause =
        inner.empty() ? nested("a.b", outer, leaf) : nested("a", outer, nested("a.b", inner, leaf));
    const auto expected = slow_hits(blocks, {index.documents, index.parse(leaf)}, outer, inner);

    const searcher parents{index.documents, index.parse(clause)};
    ranking order;
    order.size = random() % 2 == 0 ? 3 : 1000;
    const ranked_hits ranked = parents.rank(order);
    BOOST_TEST(ranked.total == expected.size(), clause);
    BOOST_REQUIRE(ranked.hits.size() == std::min<std::size_t>(order.size, expected.size()));
    for (std::size_t rank = 0; rank < ranked.hits.size(); ++rank) {
      const auto [doc, score] = ranked.hits[rank];
      BOOST_REQUIRE_MESSAGE(std::pair(score, doc) == expected[rank], clause << " at " << rank);
      BOOST_REQUIRE(parents.score_of(doc) == score);
      BOOST_REQUIRE(rank > 3 || parents.explain(doc).value == score);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_path_that_is_not_within_the_outer_one_matches_nothing) {
  const indexed_documents index{mappings, {{R"({"c":{"t":"x"},"a":{"b":{"t":"x"}}})"}}};
  for (const std::string_view path : {"a", "c", "a.b"}) {
    const std::string clause = nested("a", "avg", nested(path, "avg", R"({"match_all":{}})"));
    BOOST_TEST(searcher(index.documents, index.parse(clause)).rank({}).total == (path == "a.b"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
