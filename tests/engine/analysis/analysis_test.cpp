#include <fmt/core.h>

#include <array>
#include <boost/test/unit_test.hpp>
#include <random>
#include <string>

#include "engine/analysis/index_analysis.hpp"
#include "engine/analysis/tokenizers/standard_tokenizer.hpp"
#include "engine/base/error.hpp"
#include "tests/engine/analysis/analyzed_text.hpp"

namespace troupe {
namespace {

using troupe::terms;

std::string terms(std::string_view name, std::string_view text) {
  return terms(*built_in_analyzer(name), text);
}

std::string details(const token_list& list) {
  std::string joined;
  for (const token& each : list.tokens)
    joined += fmt::format("{}:{}-{}@{}{} ", list.term(each), each.start, each.end, each.position,
                          name_of(each.type));
  return joined;
}

BOOST_AUTO_TEST_SUITE(analysis)

BOOST_AUTO_TEST_CASE(standard_keeps_punctuation_only_inside_words_and_numbers) {
  BOOST_TEST(terms("standard", "The U.S.A. isn't e-mail: a:b 1,000.5 1:2 a.1 _x_ __ R2D2") ==
             "[the][u.s.a][isn't][e][mail][a:b][1,000.5][1][2][a][1][_x_][r2d2]");
  BOOST_TEST(terms("standard", "").empty());
}

BOOST_AUTO_TEST_CASE(standard_types_the_tokens_of_each_script) {
  BOOST_TEST(details(analyzed(*built_in_analyzer("standard"),
                              "É 12 北京 ひカナ 한글 ไทย 👍🏽")) ==
             "é:0-2@0<ALPHANUM> 12:3-5@1<NUM> 北:6-9@2<IDEOGRAPHIC> 京:9-12@3<IDEOGRAPHIC> "
             "ひ:13-16@4<HIRAGANA> カナ:16-22@5<KATAKANA> 한글:23-29@6<HANGUL> "
             "ไทย:30-39@7<SOUTHEAST_ASIAN> 👍🏽:40-48@8<EMOJI> ");
}

BOOST_AUTO_TEST_CASE(lower_case_may_change_the_size_of_a_term) {
  BOOST_TEST(terms("standard", "İSTANBUL ȺB ΟΔΟΣ") == "[istanbul][ⱥb][οδοσ]");
}

BOOST_AUTO_TEST_CASE(long_words_are_cut_into_pieces) {
  const std::string piece(255, 'a');
  for (const auto* name : {"standard", "simple", "whitespace"})
    BOOST_TEST(terms(name, piece + "bc d") == "[" + piece + "][bc][d]");
}

BOOST_AUTO_TEST_CASE(the_plain_analyzers_split_as_their_names_say) {
  BOOST_TEST(terms("simple", "It's R2D2, Ève") == "[it][s][r][d][ève]");
  BOOST_TEST(terms("whitespace", " It's\tA\u00A0B ") == "[It's][A\u00A0B]");
  BOOST_TEST(terms("keyword", "New York") == "[New York]");
  BOOST_TEST(terms("keyword", "") == "[]");
}

BOOST_AUTO_TEST_CASE(rarer_languages_have_their_own_stemmers) {
  BOOST_TEST(terms("brazilian", "Informações rapidamente cantávamos primeira chegue") ==
             "[inform][rapid][cant][primeir][cheg]");
  BOOST_TEST(terms("bulgarian", "Градовете вестници театър") == "[град][вестник][театр]");
  BOOST_TEST(terms("latvian", "Lielajiem lāčiem upju") == "[liel][lāc][up]");
  BOOST_TEST(terms("estonian", "Raamatutestki laulaksime teadlaste hakkan tehti") ==
             "[raama][laula][teadlase][haka][tegi]");
  BOOST_TEST(terms("greek", "Ζωή") == "[ζωη]");
}

BOOST_AUTO_TEST_CASE(the_block_path_finds_the_same_tokens_as_the_automaton) {
  constexpr auto pieces = std::to_array<std::string_view>(
      {"a",  "Zed", "word", "0",      "42",     " ",      " ",      "_", ".", ",",
       ";",  ":",   "'",    "\"",     "#",      "@",      "[",      "`", "é", "א",
       "北", "カ",  "’",    "\u0301", "\u200D", "\uFE0F", "\u20E3", "👍", "ไ", "٣"});
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937 random{seed};
    const std::size_t choices = seed % 2 == 0 ? 18 : pieces.size();
    const std::size_t max_length = seed % 3 == 0 ? 1 + random() % 8 : 255;
    std::string text;
    for (auto count = random() % 120; count > 0; --count)
      text += pieces[random() % choices];
    const index_analysis index = defined(fmt::format(
        R"({{"tokenizer.t":{{"type":"standard","max_token_length":{}}},"analyzer.a.tokenizer":"t"}})",
        max_length));
    token_list expected;
    expected.bytes = text;
    scan_words(text, 0, max_length, expected);
    BOOST_TEST_REQUIRE(details(analyzed(*index.find_analyzer("a"), text)) == details(expected),
                       "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(character_filters_keep_the_original_offsets) {
  const index_analysis index = defined(R"({
    "char_filter": {"one": {"type": "mapping", "mappings": ["ph => f", "p => b", "- =>"]},
                    "two": {"type": "mapping", "mappings": ["& => \\u0020and\\u0020"]}},
    "analyzer": {"mine": {"char_filter": ["one", "two"], "tokenizer": "whitespace",
                          "filter": "lowercase"}}})");
  BOOST_TEST(details(analyzed(*index.find_analyzer("mine"), "phop X-Y&z")) ==
             "fob:0-4@0word xy:5-8@1word and:8-8@2word z:9-10@3word ");
}

BOOST_AUTO_TEST_CASE(an_index_overrides_the_default_and_defines_normalizers) {
  const index_analysis index = defined(R"({
    "analyzer": {"default": {"type": "standard", "max_token_length": 2}},
    "normalizer": {"folded": {"filter": ["lowercase"]}}})");
  BOOST_TEST(terms(*index.find_analyzer("default"), "Abc") == "[ab][c]");
  BOOST_TEST(terms(*index.find_normalizer("folded"), "A B") == "[a b]");
  BOOST_TEST(!index.find_analyzer("folded"));
}

BOOST_AUTO_TEST_CASE(invalid_definitions_are_refused) {
  for (const auto* analysis : {
           R"({"analyzer":{"a":{"type":"nope"}}})",
           R"({"analyzer":{"a":{"filter":["lowercase"]}}})",
           R"({"analyzer":{"a":{"tokenizer":"nope"}}})",
           R"({"analyzer":{"a":{"tokenizer":"standard","filter":["nope"]}}})",
           R"({"tokenizer":{"t":{"type":"standard","max_token_length":0}}})",
           R"({"char_filter":{"c":{"type":"mapping","mappings":["a"]}}})",
           R"({"char_filter":{"c":{"type":"mapping","mappings":["a => \\ud800"]}}})",
           R"({"normalizer":{"n":{"tokenizer":"standard"}}})",
           R"({"normalizer":{"n":{"filter":["porter_stem"]}}})",
           R"({"normalizer":{"n":{"char_filter":["html_strip"]}}})",
           R"({"filter.f":{"type":"kstem"}})",
           R"({"filter.f":{"type":"stemmer","language":"klingon"}})",
           R"({"filter.f":{"type":"ngram","min_gram":3,"max_gram":2}})",
           R"({"filter.f":{"type":"shingle","max_shingle_size":9}})",
           R"({"filter.f":{"type":"pattern_replace","pattern":"("}})",
           R"({"filter.f":{"type":"pattern_replace","pattern":"a","replacement":"$1"}})",
           R"({"filter.f":{"type":"word_delimiter","type_table":["ab => ALPHA"]}})",
           R"({"filter.f":{"type":"multiplexer","filters":"f"},
               "analyzer.a":{"tokenizer":"standard","filter":"f"}})",
           R"({"filter.f":{"type":"synonym","synonyms":["the fox, vixen"]},
               "analyzer.a":{"tokenizer":"standard","filter":["stop","f"]}})",
           R"({"filter.f":{"type":"synonym","synonyms":["a, b"]},
               "analyzer.a":{"tokenizer":"standard","filter":["shingle","f"]}})",
           R"({"filter.f":{"type":"synonym","synonyms":["a, b"],"updateable":true},
               "analyzer.default":{"tokenizer":"standard","filter":"f"}})",
       })
    BOOST_CHECK_THROW(defined(analysis), error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
