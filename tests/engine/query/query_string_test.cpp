#include <random>

#include "engine/query/strings/syntax_tree.hpp"
#include "tests/engine/query/text_fixture.hpp"

namespace troupe {
namespace {

constexpr std::string_view strict = "query_string";
constexpr std::string_view simple = "simple_query_string";
constexpr std::string_view in_a = R"("fields":["a"])";

BOOST_FIXTURE_TEST_SUITE(query_strings, text_fixture)

BOOST_AUTO_TEST_CASE(operators_change_only_their_neighbours) {
  check_strings(strict, in_a,
                {{"x y z AND w", "+a:z +a:w a:x a:y"},
                 {"x AND y OR z", "+a:x +a:y a:z"},
                 {"x && !y", "+a:x -a:y"},
                 {"-x", "-a:x #*:*"},
                 {"x (y z)^2", "a:x (a:y a:z)^2.0"},
                 {"x - y", "a:x a:y"},
                 {"... AND x", "+a:x"},
                 {" ", R"(MatchNoDocsQuery(""))"}});
  check_strings(strict, R"("fields":["a"],"default_operator":"and")",
                {{"x y OR z", "+a:x a:y a:z"}, {"x y -z", "+a:x +a:y -a:z"}});
}

BOOST_AUTO_TEST_CASE(each_kind_of_piece_is_normalized_for_its_field) {
  check_strings(strict, in_a,
                {{"Xy* X?Y /x.y/", "a:xy* a:x?y a:/x.y/"},
                 {"k:Xy*", "k:Xy*"},
                 {"Lamp~ lamp^2~2", "a:lamp~1 (a:lamp~2)^2.0"},
                 {R"("X y"~2.7)", R"(a:"x y"~2)"},
                 {R"(["A b" TO c})", "a:[a b TO c}"},
                 {"n:>3", "n:[4 TO 2147483647]"},
                 {R"(k:a\:\u00e9\ud83d\ude00)", "k:a:é😀"},
                 {"*:*", "*:*"},
                 {"_exists_:k", "ConstantScore(FieldExistsQuery [field=k])"},
                 {"n:x", "error: failed to create query"}});
}

BOOST_AUTO_TEST_CASE(neighbouring_words_are_analyzed_together) {
  check_strings(strict, in_a, {{"k:(x  y)", "k:x y"}, {"k:(x y^2)", "k:x (k:y)^2.0"}});
  check_strings(strict, R"("fields":["a","b^2"],"minimum_should_match":2)",
                {{"x y", "((a:x a:y) | (b:x b:y)^2.0)"},
                 {"x OR y", "((a:x | (b:x)^2.0) (a:y | (b:y)^2.0))~2"}});
  check_strings(strict, R"("fields":["a"],"quote_field_suffix":".raw")",
                {{R"("X y" z)", "a.raw:X y a:z"}});
}

BOOST_AUTO_TEST_CASE(a_syntax_error_says_where_it_is) {
  check_strings(strict, in_a,
                {{"x AND", "error: but found the end at line 1, column 6"},
                 {"é\n  a:b:c", "error: but found [:] at line 2, column 6"},
                 {"(x", "error: expected [)]"},
                 {"é \"x", "error: closes the phrase that begins at line 1, column 3"},
                 {"[a b]", "error: expected [TO] but found [b] at line 1, column 4"},
                 {"x^y", "error: a number after [^] at line 1, column 3"},
                 {"x\\", "error: escape character at line 1, column 2"},
                 {"x\\u12", "error: hexadecimal digits in the escape at line 1, column 2"}});
}

BOOST_AUTO_TEST_CASE(the_simple_language_joins_from_left_to_right_and_forgives) {
  check_strings(simple, in_a,
                {{"x y + z | w", "(+(a:x a:y) +a:z) a:w"},
                 {"x + (y | z*)", "+a:x +(a:y a:z*)"},
                 {"-x --y", "(-a:x *:*) a:y"},
                 {R"("x y"~2 lamp~1 lamp~x)", R"(a:"x y"~2 a:lamp~1 a:lamp)"},
                 {R"(+ ) (x "y)", "a:x a:y"},
                 {"x + () y", "a:x a:y"},
                 {" * ", "*:*"}});
  check_strings(simple, R"("fields":["k"],"flags":"OR|PREFIX")", {{"-x y|z*", "k:-x y k:z*"}});
}

BOOST_AUTO_TEST_CASE(size_and_depth_are_bounded) {
  check_strings(strict, in_a,
                {{repeated("(", 200) + "x" + repeated(")", 200), "error: "},
                 {repeated("+x ", 5000), "error: "},
                 {repeated("x ", 5000), "error: too many clauses"},
                 {repeated(repeated("x", 900) + "~2 ", 200), "error: too many clauses"},
                 {repeated(" ", 2 << 20), "error: longer than the limit"}});
  check_strings(simple, in_a,
                {{repeated("(", 200) + "x" + repeated(")", 200), "error: 128 deep"},
                 {repeated("x+y|", 100), "error: 128 deep"},
                 {repeated("(", 20'000) + "x", "a:x"}});
}

BOOST_AUTO_TEST_CASE(any_text_is_parsed_or_refused_and_is_one_word_once_escaped) {
  constexpr std::string_view parts[] = {"x", "é", " ", "(", ")", "\"", "\\", "/", "[", "}", ":",
                                        "*", "?", "~", "^", "2", "-",  "+",  "|", "!", "TO"};
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random{seed};
    std::string text;
    for (auto left = 1 + random() % 9; left > 0; --left)
      text += parts[random() % std::size(parts)];
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    BOOST_TEST(!outcome(string_query(strict, in_a, text)).starts_with("fault"));
    const std::string forgiven = outcome(string_query(simple, in_a, text));
    BOOST_TEST(!(forgiven.starts_with("fault") || forgiven.starts_with("error")));

    std::erase(text, ' ');
    const lucene::group escaped = lucene::parse(lucene::escape(text + "x"));
    BOOST_TEST(std::get<lucene::word>(escaped.clauses.at(0).body).text == text + "x");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
