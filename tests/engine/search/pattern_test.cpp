#include <algorithm>
#include <array>
#include <boost/test/unit_test.hpp>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "engine/base/automaton.hpp"
#include "engine/base/error.hpp"
#include "engine/index/term_walk.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/expansion.hpp"
#include "engine/search/searcher.hpp"
#include "tests/engine/suggest/json_shard.hpp"

namespace troupe {
namespace {

std::string random_word(std::mt19937& random) {
  constexpr std::array letters{"a", "b", "c", "d", "A", "é", "語"};
  std::string word = random() % 4 == 0 ? "a-long-common-stem" : "";
  for (std::size_t left = 1 + random() % 7; left > 0; --left)
    word += letters[std::min(random() % letters.size(), random() % letters.size())];
  return word;
}

/// Two segments of random words.
struct random_words {
  random_words() {
    std::mt19937 random{1};
    for (const std::size_t size : {1500, 40}) {
      std::vector<std::string> sources;
      while (sources.size() < size) {
        const auto& own = words.emplace_back(std::array{random_word(random), random_word(random)});
        sources.push_back(fmt::format(R"({{"k":["{}","{}"]}})", own[0], own[1]));
        vocabulary.insert(own.begin(), own.end());
      }
      shard.add(sources);
    }
  }

  [[nodiscard]] query parse(std::string_view json) const {
    return parse_query(json_document{json}.root(), *shard.fields, {});
  }

  void check_terms(const automaton& wanted, std::size_t limit, std::string_view label) const {
    std::vector<std::string> expected;
    for (const std::string& word : vocabulary)
      if (wanted.accepts(word) && expected.size() < limit)
        expected.push_back(word);
    BOOST_TEST((accepted_terms(shard.documents, "k", wanted, limit) == expected), label);
  }

  void check_hits(const std::string& pattern) const {
    const automaton wanted = automaton::from_wildcard(pattern);
    std::vector<doc_id> expected;
    for (doc_id doc = 0; doc < words.size(); ++doc)
      if (wanted.accepts(words[doc][0]) || wanted.accepts(words[doc][1]))
        expected.push_back(doc);
    ranking all;
    all.size = 2000;
    const ranked_hits found =
        searcher{shard.documents, parse(fmt::format(R"({{"wildcard":{{"k":"{}"}}}})", pattern))}
            .rank(all);
    BOOST_TEST(found.total == expected.size(), pattern);
    BOOST_TEST(std::ranges::equal(found.hits, expected, {}, &ranked_hit::doc), pattern);
  }

  json_shard shard{R"({"k":{"type":"keyword"}})"};
  std::vector<std::array<std::string, 2>> words;
  std::set<std::string> vocabulary;
};

query expanded(std::string_view json) {
  static const auto shard = [] {
    auto made = std::make_unique<json_shard>(R"({"t":{"type":"text"}})");
    made->add({R"({"t":"form from farm"})"});
    made->add({R"({"t":"form foam forms fo"})"});
    return made;
  }();
  return expand(parse_query(json_document{json}.root(), *shard->fields, {}), shard->documents);
}

BOOST_AUTO_TEST_SUITE(patterns)

BOOST_FIXTURE_TEST_CASE(a_walk_finds_what_trying_every_term_does, random_words) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random{seed};
    const std::string word = random_word(random);
    const std::size_t limit = seed % 4 == 0 ? 7 : vocabulary.size();
    const automaton_options options{.case_insensitive = seed % 3 == 0};
    check_terms(automaton::from_spelling(word, {1 + seed % 2, seed % 3}), limit, word);
    check_terms(automaton::from_prefix(word, options), limit, word);
    for (const std::string& pattern : {"*" + word, "a*" + word, "?" + word + "*"})
      check_terms(automaton::from_wildcard(pattern, options), limit, pattern);
  }
  for (const std::string_view pattern : {"#", "@", "~(a.*)", "(b|語)+d?", ".{3}"})
    check_terms(automaton::from_regexp(pattern), vocabulary.size(), pattern);
}

BOOST_FIXTURE_TEST_CASE(a_pattern_matches_the_documents_of_its_terms, random_words) {
  for (const char* pattern : {"*", "a*", "?", "a", "*ab", "*語*", "b?", "x*", "a-long*bb"})
    check_hits(pattern);
}

BOOST_AUTO_TEST_CASE(a_fuzzy_term_keeps_the_likest_spellings_of_all_segments) {
  const query found = expanded(R"({"fuzzy":{"t":{"value":"form","max_expansions":3}}})");
  std::string listed;
  for (const boosted_term& each : std::get<blended_query>(found.node).terms)
    listed += fmt::format("{}^{} ", each.term, each.boost);
  BOOST_TEST(listed == "farm^0.75 foam^0.75 form^1 ");
}

BOOST_AUTO_TEST_CASE(a_rewrite_chooses_the_first_terms_and_keeps_the_boost) {
  const query found =
      expanded(R"({"prefix":{"t":{"value":"fo","rewrite":"top_terms_2","boost":3}}})");
  const std::vector<query>& clauses = std::get<bool_query>(found.node).should;
  BOOST_TEST(found.boost == 3);
  BOOST_TEST(clauses.size() == 2U);
  BOOST_TEST(std::get<term_query>(clauses.back().node).term == "foam");
}

BOOST_FIXTURE_TEST_CASE(expansions_are_bounded_together, random_words) {
  const std::string all = R"({"prefix":{"k":{"value":"","rewrite":"scoring_boolean"}}})";
  const query wanted = parse(fmt::format(R"({{"bool":{{"should":[{0},{0},{0},{0}]}}}})", all));
  BOOST_TEST(expansion_cost(wanted, shard.documents) > 0U);
  BOOST_CHECK_EXCEPTION(std::ignore = expand(wanted, shard.documents), error,
                        [](const error& failure) { return failure.is(errors::too_many_clauses); });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
