#include <fmt/format.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

#include "engine/base/error.hpp"
#include "engine/search/explanation.hpp"
#include "engine/search/searcher.hpp"
#include "tests/engine/phases/json_index.hpp"

namespace troupe {
namespace {

constexpr std::string_view properties =
    R"({"text":{"type":"text"},"time":{"type":"date"},"n":{"type":"long"},"at":{"type":"geo_point"}})";

std::string pick(std::mt19937_64& random, std::initializer_list<std::string_view> choices) {
  return std::string{choices.begin()[random() % choices.size()]};
}

std::vector<std::string> random_sources() {
  std::mt19937_64 random{1};
  std::vector<std::string> sources;
  for (int id = 0; id < 7000; ++id) {
    std::string text;
    for (auto words = 1 + random() % 4; words > 0; --words)
      text += fmt::format("w{} ", random() % (1 + random() % 30));
    const std::string numbers = random() % 900 == 0 ? "[]"
                                : random() % 40 == 0
                                    ? fmt::format("[{},{}]", 1 + random() % 50, 1 + random() % 5000)
                                    : std::to_string(100'000 / (1 + random() % 10'000));
    sources.push_back(fmt::format(R"({{"text":"{}","time":{},"n":{},"at":[{},{}]}})", text,
                                  10'000 + id * 1000, numbers, random() % 180, random() % 90));
  }
  return sources;
}

std::string random_function_entry(std::mt19937_64& random) {
  const std::string function =
      pick(random,
           {R"("field_value_factor":{"field":"n","missing":3,"modifier":"log2p"})",
            R"("field_value_factor":{"field":"n","missing":900,"modifier":"square"})",
            R"("field_value_factor":{"field":"n","missing":1,"modifier":"reciprocal"})",
            R"("field_value_factor":{"field":"time"})",
            R"("gauss":{"time":{"origin":5000000,"scale":"5m"}})",
            R"("linear":{"n":{"origin":700,"scale":200,"offset":9},"multi_value_mode":"avg"})",
            R"("exp":{"at":{"origin":"40,40","scale":"300km"}})", R"("random_score":{"seed":1})"});
  return fmt::format("{{{}{}{}}}", function,
                     pick(random, {"", "", R"(,"weight":0)", R"(,"weight":2.5)"}),
                     pick(random, {"", "", R"(,"filter":{"term":{"text":"w1"}})"}));
}

std::string random_scored_query(std::mt19937_64& random) {
  std::vector<std::string> functions(1 + random() % 4 / 2);
  std::ranges::generate(functions, [&random] { return random_function_entry(random); });
  const std::string scored = fmt::format(
      R"({{"function_score":{{"query":{},"functions":[{}],"score_mode":"{}","boost_mode":"{}"{}}}}})",
      pick(random,
           {everything, everything, R"({"match":{"text":"w0 w3"}})", R"({"term":{"text":"w25"}})"}),
      fmt::join(functions, ","), pick(random, {"multiply", "sum", "avg", "first", "max", "min"}),
      pick(random, {"multiply", "replace", "sum", "avg", "max", "min"}),
      pick(random, {"", "", R"(,"max_boost":2)", R"(,"min_score":0.9)", R"(,"boost":3)"}));
  const std::string clause = pick(
      random, {scored, scored, scored,
               R"({"distance_feature":{"field":"at","origin":"9,9","pivot":"50km"}})",
               R"({"distance_feature":{"field":"time","origin":6000000,"pivot":"9s","boost":2}})"});
  return pick(random,
              {clause, clause,
               fmt::format(R"({{"bool":{{"should":[{},{{"term":{{"text":"w2"}}}}]}}}})", clause),
               fmt::format(R"({{"bool":{{"must":[{},{{"term":{{"text":"w0"}}}}]}}}})", clause)});
}

using scored_docs = std::vector<std::pair<float, doc_id>>;

/// Best first, with each score negated.
scored_docs score_everything(const view& documents, const searcher& search) {
  std::vector<doc_id> docs;
  for (doc_id doc = 0; doc < documents.doc_count(); ++doc)
    if (const view::location found = documents.locate(doc); !found.in.is_deleted(found.doc))
      docs.push_back(doc);
  const std::vector<std::optional<float>> scores = search.scores_of(docs);
  scored_docs all;
  for (std::size_t i = 0; i < docs.size(); ++i)
    if (scores[i])
      all.emplace_back(-*scores[i], docs[i]);
  const auto kept = std::min<std::ptrdiff_t>(std::ssize(all), 10);
  std::partial_sort(all.begin(), all.begin() + kept, all.end());
  return {all.begin(), all.begin() + kept};
}

BOOST_AUTO_TEST_SUITE(score_functions_suite)

BOOST_AUTO_TEST_CASE(pruning_finds_the_hits_that_scoring_every_document_does) {
  const json_index index{properties, random_sources()};
  for (unsigned seed = 0; seed < 250; ++seed) {
    std::mt19937_64 random{seed};
    const std::string clause = random_scored_query(random);
    const searcher search{index.documents(), index.parse(clause)};
    ranking order;
    order.count_up_to = seed % 3 == 0 ? 300 : 0;
    scored_docs found;
    for (const ranked_hit hit : search.rank(order).hits)
      found.emplace_back(-hit.score, hit.doc);
    BOOST_TEST_REQUIRE((found == score_everything(index.documents(), search)), clause);
    if (!found.empty())
      BOOST_TEST_REQUIRE(
          static_cast<float>(search.explain(found[0].second).value) == -found[0].first, clause);
  }
}

BOOST_AUTO_TEST_CASE(scores_are_those_of_the_formulas) {
  const json_index index{properties,
                         {R"({"n":[3,8],"time":"2024-01-01","at":"20,10","text":"a"})"}};
  for (
      const auto& [body, expected] :
      {std::pair{R"("boost":3,"weight":2,"boost_mode":"replace")", 2.0F},
       {R"("boost":3,"boost_mode":"sum","field_value_factor":{"field":"n","modifier":"log2p","factor":1.2})",
        3.748188F},
       {R"("gauss":{"n":{"origin":1,"scale":5,"offset":1}})", 0.97265494F},
       {R"("exp":{"n":{"origin":0,"scale":11,"decay":0.25},"multi_value_mode":"sum"})", 0.25F},
       {R"("linear":{"time":{"origin":"2024-01-02","scale":"5d"}})", 0.9F},
       {R"("functions":[{"weight":4}],"score_mode":"avg","max_boost":3)", 3.0F},
       {R"("functions":[{"weight":3},{"field_value_factor":{"field":"n"}}],"score_mode":"avg")",
        1.5F},
       {R"("functions":[{"weight":3,"filter":{"term":{"text":"b"}}}],"score_mode":"sum")", 1.0F}}) {
    const searcher search{index.documents(),
                          index.parse(fmt::format(R"({{"function_score":{{{}}}}})", body))};
    BOOST_TEST(search.score_of(0).value_or(-1) == expected, body);
  }
}

BOOST_AUTO_TEST_CASE(a_function_fails_a_search_only_on_a_document_that_is_a_hit) {
  const json_index index{properties,
                         {R"({"n":0,"text":"a"})", R"({"text":"b"})", R"({"n":5,"text":"c"})"}};
  for (const auto& [word, reason] : {std::pair{"a", "must not produce negative scores"},
                                     {"b", "Missing value for field [n]"},
                                     {"c", "accepted"}}) {
    const std::string clause = fmt::format(
        R"({{"bool":{{"must":{{"function_score":{{"field_value_factor":{{"field":"n","modifier":"ln"}}}}}},)"
        R"("filter":{{"term":{{"text":"{}"}}}}}}}})",
        word);
    BOOST_TEST(index.refusal_of(clause, "[]").find(reason) != std::string::npos, word);
  }
}

BOOST_AUTO_TEST_CASE(a_seeded_random_score_follows_the_document_and_not_its_place) {
  const auto order_in = [](std::string_view index_settings, int seed) {
    std::vector<std::string> sources;
    sources.reserve(40);
    for (int id = 0; id < 40; ++id)
      sources.push_back(fmt::format(R"({{"n":{}}})", -id));
    return json_index{properties, sources, index_settings}
        .search(fmt::format(R"({{"function_score":{{"random_score":{{"seed":{}}}}}}})", seed), "[]",
                40)
        .ids;
  };
  BOOST_TEST((order_in("{}", 1) == order_in(R"({"index.sort.field":"n"})", 1)));
  BOOST_TEST((order_in("{}", 1) != order_in("{}", 2)));
}

BOOST_AUTO_TEST_CASE(a_bad_function_is_refused_with_the_reason) {
  const json_index index{properties, {"{}"}};
  for (const auto& [body, reason] :
       {std::pair{R"("weight":-1)", "cannot be negative"},
        {R"("weight":1,"random_score":{})", "already found [weight]"},
        {R"("functions":[{}])", "missing a function"},
        {R"("script_score":{})", "runs no scripts"},
        {R"("score_mode":"x")", "illegal [score_mode] [x]"},
        {R"("gauss":{"x":{}})", "unknown field [x]"},
        {R"("gauss":{"text":{}})", "only numeric types"},
        {R"("exp":{"n":{"origin":1,"scale":0}})", "scale must be > 0"},
        {R"("exp":{"n":{"origin":1,"scale":1,"decay":1}})", "decay must be in the range"},
        {R"("field_value_factor":{"field":"x"})", "No 'missing' value"}}) {
    const std::string refusal =
        index.refusal_of(fmt::format(R"({{"function_score":{{{}}}}})", body), "[]");
    BOOST_TEST(refusal.find(reason) != std::string::npos, body << " gave " << refusal);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
