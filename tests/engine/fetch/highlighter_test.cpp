#include "engine/fetch/highlight/highlighter.hpp"

#include <fmt/format.h>

#include <boost/test/unit_test.hpp>
#include <random>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/split.hpp"
#include "engine/fetch/highlight/request.hpp"
#include "engine/fetch/highlight/text_breaks.hpp"
#include "engine/fetch/hit_document.hpp"
#include "tests/engine/fetch/indexed_documents.hpp"

namespace troupe {
namespace {

constexpr std::string_view mappings = R"({"properties":{
  "t":{"type":"text","term_vector":"with_positions_offsets","fields":{"bare":{"type":"text"},
       "stems":{"type":"text","analyzer":"english","term_vector":"with_positions_offsets"}}},
  "k":{"type":"keyword","ignore_above":7,"copy_to":"all"},
  "all":{"type":"text"}}})";

/// The fragments of all fields with `|` between them, or the reason for a refusal.
std::string highlights(std::string_view source, std::string_view clause, std::string_view section,
                       const settings& index_settings = {}) {
  try {
    const indexed_documents index{mappings, {{std::string{source}}}, index_settings};
    const query wanted = index.parse(clause);
    const json_document asked{section};
    const highlight_request request = parse_highlight(asked.root());
    hit_document document;
    document.open_root(index.documents.locate(0));
    std::string json;
    json_writer out{json};
    highlighter{request, {*index.fields, index.documents, index.context, &wanted, {}}}.write(
        out.begin_object(), document);
    out.end_object();
    std::vector<std::string> fragments;
    const json_document hit{json};
    for (const json_value& member : hit.root())
      for (const json_value& field : member)
        for (const json_value& fragment : field)
          fragments.emplace_back(fragment.text());
    return fmt::format("{}", fmt::join(fragments, "|"));
  } catch (const error& failure) {
    return failure.reason();
  }
}

/// For the field `t`, with brackets as tags.
std::string marked(std::string_view values, std::string_view clause, std::string_view options) {
  return highlights(
      fmt::format(R"({{"t":{}}})", values), clause,
      fmt::format(R"({{"pre_tags":["["],"post_tags":["]"],"fields":{{"t":{{{}}}}}}})", options));
}

using example = std::pair<std::string_view, std::string_view>;
constexpr std::string_view fox = R"({"match":{"t":"fox"}})";

BOOST_AUTO_TEST_SUITE(highlighting_hits)

BOOST_AUTO_TEST_CASE(every_kind_of_query_marks_what_it_looks_for) {
  const std::vector<example> examples{
      {R"({"match":{"t":"RED dog"}})", "[Red] fox, quick brown fox, [red] [dog]"},
      {R"({"match_phrase":{"t":"red fox"}})", "[Red] [fox], quick brown fox, red dog"},
      {R"({"match_phrase":{"t":{"query":"quick dog","slop":3}}})",
       "Red fox, [quick] brown fox, red [dog]"},
      {R"({"match_phrase_prefix":{"t":"red d"}})", "Red fox, quick brown fox, [red] [dog]"},
      {R"({"wildcard":{"t":"*o?"}})", "Red [fox], quick brown [fox], red [dog]"},
      {R"({"fuzzy":{"t":"quack"}})", "Red fox, [quick] brown fox, red dog"},
      {R"({"terms":{"t":["dog","brown"]}})", "Red fox, quick [brown] fox, red [dog]"},
      {R"({"range":{"t":{"gt":"brown","lt":"fox"}}})", "Red fox, quick brown fox, red [dog]"},
      {R"({"intervals":{"t":{"prefix":{"prefix":"qu"}}}})", "Red fox, [quick] brown fox, red dog"},
      {R"({"bool":{"filter":{"term":{"t":"dog"}},"must_not":{"term":{"t":"fox"}}}})",
       "Red fox, quick brown fox, red [dog]"},
      {R"({"match":{"all":"fox"}})", ""},
  };
  for (const std::string_view type : {R"("type":"unified")", R"("type":"plain")"})
    for (const auto& [clause, expected] : examples)
      BOOST_TEST(marked(R"("Red fox, quick brown fox, red dog")", clause, type) == expected);
}

BOOST_AUTO_TEST_CASE(a_phrase_prefix_weighs_its_terms_apart_and_a_prefix_as_one) {
  const std::vector<example> examples{
      {R"({"prefix":{"t":"qu"}})", "[quick] [quick] [quick]."},
      {R"({"match_phrase_prefix":{"t":"qu"}})", "Aa [quick] [quack] bb."},
  };
  for (const auto& [clause, expected] : examples)
    BOOST_TEST(marked(R"("quick quick quick. Aa quick quack bb. Red fox of")", clause,
                      R"("fragment_size":22,"number_of_fragments":1)") == expected);
}

BOOST_AUTO_TEST_CASE(options_decide_how_fragments_are_cut) {
  constexpr std::string_view text =
      R"("A fox ran off. Nothing at all happened after that for days. Then fox met fox again.")";
  const std::vector<example> examples{
      {R"("fragment_size":30)", "A [fox] ran off.|Then [fox] met [fox] again."},
      {R"("fragment_size":30,"order":"score")", "Then [fox] met [fox] again.|A [fox] ran off."},
      {R"("fragment_size":30,"number_of_fragments":1)", "Then [fox] met [fox] again."},
      {R"("boundary_scanner":"word")", "[fox]|[fox]|[fox]"},
      {R"("fragment_size":30,"max_analyzed_offset":10)", "A [fox] ran off."},
      {R"("type":"plain","fragment_size":20)", "A [fox] ran off|. Then [fox] met [fox] again."},
      {R"("type":"plain","max_analyzer_offset":9)", "A [fox] ran"},
      {R"("type":"fvh","fragment_size":18)", "A [fox] ran off. Nothing|Then [fox] met [fox] again"},
      {R"("type":"fvh","fragment_size":18,"phrase_limit":1)", "A [fox] ran off. Nothing"},
      {R"("highlight_query":{"term":{"t":"cat"}},"no_match_size":7)", "A fox ran"},
      {R"("highlight_query":{"term":{"t":"cat"}},"no_match_size":7,"type":"plain")", "A fox"},
  };
  for (const auto& [options, expected] : examples)
    BOOST_TEST(marked(text, fox, options) == expected,
               options << ": " << marked(text, fox, options));
}

BOOST_AUTO_TEST_CASE(values_stay_apart_and_text_is_encoded) {
  for (const std::string_view type : {"unified", "plain", "fvh"}) {
    const auto options = fmt::format(R"("type":"{}","encoder":"html")", type);
    BOOST_TEST(marked(R"(["😀 é <fox>","",null,"red","fox & co"])", fox, options) ==
               "😀 é &lt;[fox]&gt;|[fox] &amp; co");
    BOOST_TEST(marked(R"(["red","fox"])", R"({"match_phrase":{"t":"red fox"}})", options).empty());
  }
}

BOOST_AUTO_TEST_CASE(fvh_marks_a_phrase_as_one_and_gives_each_clause_its_tags) {
  BOOST_TEST(
      highlights(R"({"t":"dog and red fox"})",
                 R"({"bool":{"should":[{"match_phrase":{"t":"red fox"}},{"term":{"t":"dog"}}]}})",
                 R"({"type":"fvh","pre_tags":["1","2"],"post_tags":["/"],"fields":{"t":{}}})") ==
      "2dog/ and 1red fox/");
}

BOOST_AUTO_TEST_CASE(a_field_shows_the_values_and_matches_that_other_fields_give_it) {
  BOOST_TEST(marked(R"("foxes ran")", R"({"match":{"t.stems":"fox"}})",
                    R"("matched_fields":["t.stems"])") == "[foxes] ran");
  BOOST_TEST(highlights(R"({"k":["red fox","red foxes"]})", R"({"prefix":{"all":"red"}})",
                        R"({"require_field_match":false,"fields":[{"k":{}},{"a*":{}}]})") ==
             "<em>red fox</em>|<em>red</em> fox|<em>red</em> foxes");
}

BOOST_AUTO_TEST_CASE(long_texts_need_offsets_or_a_limit_of_their_own) {
  const settings limited{{{"index.highlight.max_analyzed_offset", "5"}}};
  const auto shown = [&limited](std::string_view section) {
    return highlights(R"({"t":"fox and fox"})", R"({"multi_match":{"query":"fox"}})", section,
                      limited);
  };
  BOOST_TEST(shown(R"({"fields":{"t.bare":{}}})").starts_with("The length [11] of field [t.bare]"));
  BOOST_TEST(shown(R"({"fields":{"t.bare":{"max_analyzed_offset":-1}}})") ==
             "<em>fox</em> and fox");
  BOOST_TEST(shown(R"({"fields":{"t":{}}})") == "<em>fox</em> and <em>fox</em>");
}

BOOST_AUTO_TEST_CASE(bad_requests_are_refused) {
  const std::vector<example> examples{
      {R"({"colour":1})", "[highlight] unknown field [colour]"},
      {R"({"pre_tags":["a"]})", "pre_tags are set but post_tags are not set"},
      {R"({"pre_tags":[],"post_tags":[]})", "pre_tags or post_tags must not be empty"},
      {R"({"type":"fast"})", "unknown highlighter type [fast]"},
      {R"({"max_analyzed_offset":-2})", "[highlight] failed to parse field"},
      {R"({"fields":[{"t":{},"k":{}}]})", "[fields] can be a single object"},
      {R"({"fields":{"k":{"type":"fvh"}}})", "the field [k] should be indexed with term vector"},
      {R"({"fields":{"t":{"type":"fvh","fragment_size":5}}})", "fragCharSize(5) is too small"},
      {R"({"fields":{"t":{"boundary_scanner":"chars"}}})", "Invalid boundary scanner type"},
  };
  for (const auto& [section, expected] : examples)
    BOOST_TEST(highlights(R"({"t":"fox"})", fox, section).starts_with(expected), section);
}

BOOST_AUTO_TEST_CASE(huge_tags_cannot_blow_a_hit_up) {
  const auto tag = std::string(std::size_t{4} << 20, 'x');
  const std::vector<std::string_view> words(60, "fox");
  const std::string refusal =
      highlights(fmt::format(R"({{"t":"{}"}})", fmt::join(words, " ")), fox,
                 fmt::format(R"({{"pre_tags":["{}"],"post_tags":["/"],"number_of_fragments":0,)"
                             R"("fields":{{"t":{{}}}}}})",
                             tag));
  BOOST_TEST(refusal.starts_with("highlighting one hit takes more than the limit"));
}

BOOST_AUTO_TEST_CASE(fragments_are_always_parts_of_the_text) {
  const std::vector<std::string_view> pieces{"fox", "red", " ",  " ", ". ",
                                             "A",   "é",   "中", "-", "!"};
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random{seed};
    std::string text = "fox ";
    for (unsigned count = random() % 80; count > 0; --count)
      text += pieces[random() % pieces.size()];
    const std::array types{"unified", "plain", "fvh"};
    std::string shown = marked(
        fmt::format("\"{}\"", text), R"({"match":{"t":"fox 中"}})",
        fmt::format(R"("type":"{}","fragment_size":{})", types[seed % 3], 18 + random() % 20));
    BOOST_TEST(shown.find('[') != std::string::npos, "seed " << seed);
    std::erase_if(shown, [](char each) { return each == '[' || each == ']'; });
    for (std::string_view rest = shown; !rest.empty();)
      BOOST_TEST(text.find(take_until('|', rest)) != std::string::npos, "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(sentences_and_words_end_where_java_ends_them) {
  using namespace highlighting;
  const auto split = [](break_rule rule, std::u16string_view text) {
    std::u16string parts;
    for (std::size_t from = 0, to = 0; from < text.size(); from = to)
      parts.append(text.substr(from, (to = rule(text, from)) - from)).push_back(u'|');
    return parts;
  };
  BOOST_TEST((split(end_of_sentence, u"Hi! so. e.g. 3.5\nNo. (Yes.\" 好。End") ==
              u"Hi! |so. e.g. 3.5\nNo. |(Yes.\" |好。|End|"));
  BOOST_TEST((split(end_of_word, u"it's red-hot,  $1,5% 中文カナ") ==
              u"it's| |red-hot|,|  |$1,5%| |中文|カナ|"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
