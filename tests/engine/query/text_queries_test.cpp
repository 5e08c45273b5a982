#include <absl/strings/escaping.h>

#include "engine/query/likeness.hpp"
#include "tests/engine/query/text_fixture.hpp"

namespace troupe {
namespace {

std::string in_field(std::string_view type, std::string_view field, std::string_view text,
                     std::string_view options = R"("boost":1)") {
  return fmt::format(R"({{"{}":{{"{}":{{"query":"{}",{}}}}}}})", type, field, text, options);
}

constexpr std::string_view stacking = R"("analyzer":"stacking")";
constexpr std::string_view branching = R"("analyzer":"branching")";

BOOST_FIXTURE_TEST_SUITE(text_queries, text_fixture)

BOOST_AUTO_TEST_CASE(stacked_tokens_are_alternatives) {
  check({{in_field("match", "a", "x fast", stacking), "a:x Synonym(a:fast a:quick)"},
         {in_field("match", "a", "x fast", R"("analyzer":"stacking","fuzziness":1)"),
          "a:x~1 Synonym(a:fast a:quick)"},
         {in_field("match_phrase", "a", "x fast", stacking), R"-(a:"x (fast quick)")-"},
         {in_field("match_phrase", "stop", "x of y"), R"(stop:"x ? y")"}});
}

BOOST_AUTO_TEST_CASE(a_synonym_of_several_words_counts_as_one_clause) {
  check({{in_field("match", "a", "x ny", branching), R"(a:x (a:"new york" a:ny))"},
         {in_field("match", "a", "ny",
                   R"("analyzer":"branching","auto_generate_synonyms_phrase_query":false)"),
          "((+a:new +a:york) a:ny)"},
         {in_field("match_phrase", "a", "ny x", R"("analyzer":"branching","slop":1)"),
          R"(a:"new york x"~1 a:"ny x"~1)"},
         {in_field("match_phrase", "a", repeated("ny ", 40), R"("analyzer":"branching","slop":1)"),
          "error: too many clauses"}});
}

BOOST_AUTO_TEST_CASE(only_an_unfinished_last_word_is_a_prefix) {
  check({{in_field("match_bool_prefix", "a", "x y"), "a:x a:y*"},
         {in_field("match_bool_prefix", "a", "x y "), "a:x a:y"},
         {in_field("match_bool_prefix", "k", "X y"), "k:X y*"},
         {in_field("match_phrase_prefix", "a", "x y"), R"(a:"x y*")"},
         {in_field("match_phrase_prefix", "k", "x"), "error: phrase prefix queries on text"}});
}

BOOST_AUTO_TEST_CASE(an_exact_phrase_uses_the_fields_shingles) {
  check({{in_field("match_phrase", "pairs", "x y z"), R"(pairs._index_phrase:"x y y z")"},
         {in_field("match_phrase", "pairs", "x y z", R"("slop":1)"), R"(pairs:"x y z"~1)"},
         {in_field("match_phrase", "typed", "x y z w"), R"(typed._3gram:"x y z y z w")"},
         {in_field("match_phrase_prefix", "typed", "x y"), "typed._index_prefix:x y"}});
}

BOOST_AUTO_TEST_CASE(the_type_of_a_multi_match_says_how_fields_combine) {
  const auto typed = [](std::string_view type, std::string_view names = R"("a","b^2")") {
    return fmt::format(R"({{"multi_match":{{"query":"x y","type":"{}","fields":[{}]}}}})", type,
                       names);
  };
  check({{typed("best_fields"), "((a:x a:y) | (b:x b:y)^2.0)"},
         {typed("most_fields"), "((a:x a:y) | (b:x b:y)^2.0)~1.0"},
         {typed("phrase", R"("a*","nope")"), R"((a:"x y" | a.raw:x y))"},
         {typed("cross_fields", R"("a","b^2","k")"),
          "((blended(terms:[a:x, b:x^2.0]) blended(terms:[a:y, b:y^2.0])) | k:x y)"},
         {typed("best_fields", R"("a","n")"), "error: failed to create query"},
         {typed("worst_fields"), "error: unknown type"},
         {R"({"combined_fields":{"query":"x","fields":["a","b^2"]}})",
          "CombinedFieldQuery((a b^2.0)(x))"},
         {R"({"combined_fields":{"query":"x","fields":["a","stop"]}})",
          "error: the same search analyzer"}});
}

BOOST_AUTO_TEST_CASE(a_search_of_all_fields_passes_over_those_that_do_not_fit) {
  BOOST_TEST(outcome(R"({"multi_match":{"query":"x"}})") ==
             "(a:x | a.raw:x | b:x | k:x | pairs:x | stop:x | typed:x)");
}

BOOST_AUTO_TEST_CASE(compound_queries_need_their_parts) {
  const std::string term = R"({"term":{"k":"x"}})";
  check({{fmt::format(R"({{"wrapper":{{"query":"{}"}}}})", absl::Base64Escape(term)), "k:x"},
         {R"({"wrapper":{"query":"?"}})", "error: Base64"},
         {fmt::format(R"({{"dis_max":{{"queries":[{0},{0}],"tie_breaker":0.5}}}})", term),
          "(k:x | k:x)~0.5"},
         {fmt::format(R"({{"dis_max":{{"queries":{},"tie_breaker":2}}}})", term), "error: [0, 1]"},
         {fmt::format(R"({{"boosting":{{"positive":{0},"negative":{0}}}}})", term),
          "error: negative_boost"}});
}

BOOST_AUTO_TEST_CASE(more_like_this_counts_the_words_that_could_tell) {
  const json_document clause{R"({"more_like_this":{"fields":["a","b"],"stop_words":["the"],
    "min_word_length":2,"unlike":"dog","like":["the the fox fox dog dog x x cat",{"_id":"7"}]}})"};
  const std::vector<document_reference> wanted{{"", "7"}};
  BOOST_CHECK(check_query(clause.root()) == wanted);

  const json_document source{R"({"b":["dog","Dog cat"],"k":["z","z"]})"};
  const looked_up_document found{{"shop", "7"}, &source.root()};
  const query parsed =
      parse_query(clause.root(), *fields, {.index_name = "shop", .documents = {&found, 1}});
  BOOST_TEST(describe(parsed) == "-_id:(7) like:[the the fox fox dog dog x x cat]");

  const likeness& like =
      *std::get<more_like_this_query>(std::get<bool_query>(parsed.node).should.at(0).node).like;
  std::string words;
  for (const auto* contests : {&like.of_texts, &like.of_documents})
    for (const likeness::contest& contest : *contests)
      for (const likeness::word& word : contest.words)
        words += fmt::format("{}:{}*{} ", contest.fields.front()->name, word.term, word.frequency);
  BOOST_TEST(words == "a:fox*2 b:dog*2 ");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
