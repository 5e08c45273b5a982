#include <fmt/format.h>

#include <boost/test/unit_test.hpp>
#include <sstream>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/search/explanation.hpp"
#include "engine/search/positions/phrase_counter.hpp"
#include "engine/search/positions/work_limit.hpp"
#include "engine/search/rescore.hpp"
#include "tests/engine/fetch/indexed_documents.hpp"

namespace troupe {
namespace {

std::string source_of(std::string_view text) {
  return fmt::format(R"({{"t":"{0}","u":"{0} x","b":"{0}","c":"{0}","m":"{0}"}})", text);
}

struct three_texts : indexed_documents {
  three_texts()
      : indexed_documents(
            R"({"properties":{"t":{"type":"text"},"u":{"type":"text"},
                "b":{"type":"text","similarity":"boolean"},
                "c":{"type":"text","similarity":"classic"},"m":{"type":"match_only_text"}}})",
            {{source_of("quick fox quick brown dog fox"), source_of("lazy dog")},
             {source_of(
                 fmt::format("quick {}", fmt::join(std::vector<std::string>(60, "a"), " ")))}}) {}
};

/// The value, the description and those of the details, to some depth.
std::string outline(const explanation& why, int depth) {
  std::string text =
      fmt::format("{} {}", java_spelling(static_cast<float>(why.value)), why.description);
  for (const explanation& detail : why.details)
    text += depth > 0 ? fmt::format(" [{}]", outline(detail, depth - 1)) : "";
  return text;
}

std::string listed(const ranked_hits& ranked) {
  std::string text;
  for (const ranked_hit hit : ranked.hits)
    text += fmt::format("{}:{} ", hit.doc, hit.score);
  return text;
}

/// Each letter of `text` is a term. So is each of `phrase`, whose positions are apart by spaces.
float frequency_of(const std::string& phrase, std::uint32_t slop, std::string_view text) {
  std::vector<std::string> slots;
  phrase_query node{nullptr, {}, slop};
  std::istringstream words{phrase};
  for (std::string letters; words >> letters; slots.push_back(letters))
    for (const char letter : letters)
      node.terms.push_back({std::string{letter}, static_cast<std::uint32_t>(slots.size())});
  phrase_counter counter{node};
  for (std::size_t slot = 0; slot < slots.size(); ++slot)
    for (std::uint32_t position = 0; position < text.size(); ++position)
      if (slots[slot].find(text[position]) != std::string::npos)
        counter.positions(slot).push_back(position);
  work_limit limit;
  return counter.count(limit);
}

BOOST_AUTO_TEST_SUITE(scoring)

BOOST_FIXTURE_TEST_CASE(scores_are_those_that_lucene_gives, three_texts) {
  const std::vector<std::pair<std::string_view, float>> cases{
      {R"({"match_phrase":{"t":{"query":"quick fox","slop":2}}})", 2.416463F},
      {R"({"term":{"b":{"value":"fox","boost":2}}})", 2},
      {R"({"match_phrase":{"b":"quick fox"}})", 1},
      {R"({"match":{"m":"fox dog"}})", 2},
      {R"({"fuzzy":{"t":"fog"}})", 0.99304765F},
      {R"({"multi_match":{"query":"fox","fields":["t^2","u"],"type":"cross_fields"}})", 3.4051428F},
      {R"({"combined_fields":{"query":"fox","fields":["t^2","u"]}})", 1.9783589F},
      {R"({"dis_max":{"queries":[{"term":{"t":"fox"}},{"term":{"t":"dog"}}],"tie_breaker":0.3}})",
       1.9046863F},
      {R"({"intervals":{"t":{"match":{"query":"quick fox","max_gaps":2,"ordered":true},"boost":2}}})",
       1.1428572F},
      {R"({"intervals":{"t":{"match":{"query":"quick quick fox"}}}})", 0.3333333F},
  };
  for (const auto& [json, score] : cases)
    BOOST_TEST(searcher(documents, parse(json)).score_of(0).value_or(0) == score, json);
}

BOOST_FIXTURE_TEST_CASE(explanations_use_the_words_of_lucene, three_texts) {
  struct example {
    std::string_view json;
    doc_id doc;
    int depth;
    std::string_view expected;
  };
  const std::vector<example> examples{
      {R"({"term":{"t":"quick"}})", 0, 2,
       "0.8158554 weight(t:quick in 0) [PerFieldSimilarity], result of: [0.8158554 "
       "score(freq=2.0), computed as boost * idf * tf from: [2.2 boost] [0.47000363 idf, computed "
       "as log(1 + (N - n + 0.5) / (n + 0.5)) from:] [0.78902227 tf, computed as freq / (freq + k1 "
       "* (1 - b + b * dl / avgdl)) from:]]"},
      {R"({"term":{"c":"lazy"}})", 1, 2,
       "1.1972358 weight(c:lazy in 1) [PerFieldSimilarity], result of: [1.1972358 score(freq=1.0), "
       "product of: [1.6931472 idf, computed as log((docCount+1)/(docFreq+1)) + 1 from:] [1.0 "
       "tf(freq=1.0), with freq of:] [0.70710677 fieldNorm]]"},
      {R"({"match_phrase":{"t":"fox lazy"}})", 0, 0, "0.0 no matching terms"},
      {R"({"match_phrase":{"t":"dog quick"}})", 0, 0, "0.0 no matching phrase"},
      {R"({"bool":{"filter":{"term":{"t":"fox"}}}})", 0, 0, "0.0 ConstantScore(t:fox)^0.0"},
      {R"({"bool":{"must_not":{"term":{"t":"fox"}}}})", 0, 2,
       "0.0 Failure to meet condition(s) of required/prohibited clause(s) [0.0 match on prohibited "
       "clause (t:fox) [1.0 t:fox]] [0.0 match on required clause, product of: [0.0 # clause] [1.0 "
       "*:*]]"},
      {R"({"prefix":{"t":"fo"}})", 1, 0, "0.0 t:fo* doesn't match id 1"},
  };
  for (const example& each : examples)
    BOOST_TEST(outline(searcher(documents, parse(each.json)).explain(each.doc), each.depth) ==
               each.expected);
}

BOOST_FIXTURE_TEST_CASE(spellings_report_the_frequency_that_they_borrow, three_texts) {
  const statistics found =
      searcher{documents, parse(R"({"fuzzy":{"t":"fog"}})")}.local_statistics();
  BOOST_TEST(found.at("t").doc_frequencies.size() == 2U);
  for (const auto& [term, frequency] : found.at("t").doc_frequencies)
    BOOST_TEST(frequency == 2U);
}

BOOST_FIXTURE_TEST_CASE(a_related_searcher_keeps_the_global_statistics, three_texts) {
  const query wanted = parse(R"({"term":{"t":"fox"}})");
  searcher first{documents, wanted};
  const std::optional<float> local = first.score_of(0);
  first.use_statistics({{"t", {1000, 20'000, {{"fox", 3}}}}});
  BOOST_TEST(first.score_of(0).value() > local.value());
  BOOST_TEST((first.related(wanted).score_of(0) == first.score_of(0)));
}

BOOST_AUTO_TEST_CASE(a_phrase_counts_its_tightest_arrangements) {
  struct example {
    std::string phrase;
    std::uint32_t slop;
    std::string_view text;
    float frequency;
  };
  const std::vector<example> examples{
      {"a b", 1, "a.b", 0.5F},    {"a b", 1, "ba", 0},
      {"a b", 2, "ba", 1 / 3.0F}, {"a b", 2, "aba", 1 + 1 / 3.0F},
      {"a b", 5, "aaab", 1},      {"a a", 3, "a", 0},
      {"a a", 1, "aa.a", 1.5F},   {"a b a", 4, "ab", 0},
      {"a bc", 0, "abac.c", 2},   {"ab bc", 2, "b", 0},
      {"ab bc", 1, "b.b", 0.5F},  {"a b c", 2, "a.b.c", 1 / 3.0F},
  };
  for (const example& each : examples)
    BOOST_TEST(frequency_of(each.phrase, each.slop, each.text) == each.frequency,
               each.phrase << " in " << each.text);
}

BOOST_AUTO_TEST_CASE(work_past_the_limit_is_refused) {
  work_limit limit;
  limit.compare(work_limit::most_steps);
  BOOST_CHECK_THROW(limit.hold(1), error);
}

BOOST_FIXTURE_TEST_CASE(rescoring_combines_the_scores_in_its_window, three_texts) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {"total", "1:8 0:2 2:2 "}, {"multiply", "1:12 0:2 2:2 "}, {"avg", "1:4 0:2 2:2 "},
      {"MAX", "1:6 0:2 2:2 "},   {"min", "0:2 1:2 2:2 "},
  };
  const searcher first{documents, {match_all_query{}}};
  for (const auto& [mode, expected] : cases) {
    const json_document section{fmt::format(
        R"({{"window_size":2,"query":{{"rescore_query":{{"terms":{{"t":["lazy","a"]}}}},
             "query_weight":2,"rescore_query_weight":6,"score_mode":"{}"}}}})",
        mode)};
    const std::vector<rescore_request> requests = parse_rescore(section.root());
    const query wanted = parse(requests[0].rescore_query->raw());
    rescorer second{documents, requests, {&wanted, 1}};
    ranked_hits ranked = first.rank({});
    second.apply(ranked, [] { return false; });
    BOOST_TEST(listed(ranked) == expected);
    BOOST_TEST(ranked.max_score == ranked.hits[0].score);
    for (const ranked_hit hit : ranked.hits)
      BOOST_TEST(second.explain(hit.doc, first.explain(hit.doc)).value == hit.score);
  }
}

BOOST_AUTO_TEST_CASE(a_malformed_rescorer_is_refused) {
  for (const std::string_view json :
       {R"({})", R"({"query":{}})", R"({"other":{}})", R"({"window":1})", R"([3])",
        R"({"window_size":-1,"query":{"rescore_query":{}}})",
        R"({"query":{"rescore_query":{},"score_mode":"sum"}})"})
    BOOST_CHECK_THROW(static_cast<void>(parse_rescore(json_document{json}.root())), error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
