#include <fmt/format.h>

#include <array>
#include <boost/test/unit_test.hpp>
#include <random>
#include <string>
#include <vector>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/derived_analyzers.hpp"
#include "engine/analysis/patterns/java_pattern.hpp"
#include "engine/analysis/word_files.hpp"
#include "engine/analysis/word_set.hpp"
#include "engine/base/error.hpp"
#include "engine/storage/disk.hpp"
#include "tests/engine/analysis/analyzed_text.hpp"
#include "tests/support/temporary_directory.hpp"

namespace troupe {
namespace {

/// An analyzer of `stage`, the options of one `kind` of stage, and `whitespace`.
std::shared_ptr<const analyzer> analyzer_with(std::string_view kind, std::string_view stage) {
  const std::string_view splitter = kind == "tokenizer" ? "" : R"("tokenizer":"whitespace",)";
  return defined(fmt::format(R"({{"{0}.s":{{{1}}},"analyzer.a":{{{2}"{0}":"s"}}}})", kind, stage,
                             splitter))
      .find_analyzer("a");
}

/// Each token as `term@position`, with `+length` if it spans several.
std::string graph(const analyzer& chain, std::string_view text) {
  const token_list list = analyzed(chain, text);
  std::vector<std::string> shown;
  for (const token& each : list.tokens)
    shown.push_back(fmt::format("{}@{}", list.term(each), each.position) +
                    (each.position_length > 1 ? fmt::format("+{}", each.position_length) : ""));
  return fmt::to_string(fmt::join(shown, "|"));
}

struct example {
  std::string_view stage;
  std::string_view text;
  std::string_view expected;
};

void check_graphs(std::string_view kind, std::initializer_list<example> examples) {
  for (const example& each : examples)
    BOOST_TEST(graph(*analyzer_with(kind, each.stage), each.text) == each.expected, each.stage);
}

/// The message of the 400 that `action` throws, or nothing.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const error& failure) {
    return failure.status() == 400 ? failure.reason() : "";
  }
  return "";
}

BOOST_AUTO_TEST_SUITE(stages)

BOOST_AUTO_TEST_CASE(tokenizers_split_as_their_options_say) {
  check_graphs(
      "tokenizer",
      {{R"("type":"ngram","min_gram":2,"max_gram":3,"token_chars":"letter")", "abé 1 cd",
        "ab@0|abé@1|bé@2|cd@3"},
       {R"("type":"edge_ngram","max_gram":3)", "a bc", "a@0|a @1|a b@2"},
       {R"("type":"char_group","tokenize_on_chars":["digit","-"])", "a1b-c d", "a@0|b@1|c d@2"},
       {R"("type":"path_hierarchy")", "/a/b", "/a@0|/a/b@0"},
       {R"("type":"path_hierarchy","reverse":true,"skip":1,"replacement":"é")", "a/b/c",
        "aébé@0|bé@0"},
       {R"x("type":"pattern","pattern":"(?<=\\p{Lower})(?=\\p{Upper})")x", "fooBar", "foo@0|Bar@1"},
       {R"("type":"pattern","pattern":"'([^']*)'","group":1)", "'a' b 'c'", "a@0|c@1"},
       {R"("type":"simple_pattern","pattern":"[0-9]{2}")", "12345", "12@0|34@1"},
       {R"("type":"simple_pattern_split","pattern":"_+")", "_a__b", "a@0|b@1"},
       {R"("type":"uax_url_email")", "See a.io/x?y, me@b.org or c.nope-1",
        "See@0|a.io/x?y,@1|me@b.org@2|or@3|c.nope@4|1@5"},
       {R"("type":"chinese_words")", "我们在北京用Linux", "我们@0|在@1|北京@2|用@3|Linux@4"}});
}

BOOST_AUTO_TEST_CASE(filters_that_add_tokens_place_them) {
  check_graphs(
      "filter",
      {{R"("type":"shingle")", "a b c", "a@0|a b@0+2|b@1|b c@1+2|c@2"},
       {R"("type":"edge_ngram","preserve_original":true)", "abc d", "a@0|ab@0|abc@0|d@1"},
       {R"("type":"common_grams","common_words":"a","query_mode":true)", "x a y z",
        "x_a@0|a_y@1|y@2|z@3"},
       {R"("type":"word_delimiter_graph","catenate_all":true)", "Wi-Fi4's x",
        "WiFi4s@0+4|Wi@0|Fi@1|4@2|s@3|x@4"},
       {R"("type":"word_delimiter","catenate_words":true)", "Wi-Fi's x", "Wi@0|WiFi@0|Fi@1|x@2"},
       {R"("type":"synonym_graph","synonyms":["ny, new york"])", "to ny x",
        "to@0|new@1|ny@1+2|york@2|x@3"},
       {R"("type":"synonym","synonyms":["a b => c, d e f"])", "a b x", "c@0|d@0|e@1|x@2|f@2"},
       {R"("type":"synonym","format":"wordnet",
           "synonyms":["s(1,1,'o''er',n,1,0).","s(1,2,'over',n,1,0).","s(2,1,'x',n,1,0)."])",
        "over x", "over@0|o'er@0|x@1"},
       {R"("type":"stemmer","language":"minimal_german")", "lehrerinnen marinen",
        "lehrerin@0|mari@1"},
       {R"("type":"multiplexer","filters":["lowercase, porter_stem","reverse"])", "Runs a",
        "Runs@0|run@0|snuR@0|a@1"},
       {R"x("type":"pattern_capture","patterns":["(\\d+)","([a-z]+)"])x", "a1b",
        "a1b@0|a@0|1@0|b@0"},
       {R"("type":"asciifolding","preserve_original":true)", "œé a", "oee@0|œé@0|a@1"},
       {R"("type":"unique")", "a a b", "a@0|b@2"}});
}

BOOST_AUTO_TEST_CASE(a_fingerprint_leaves_out_an_empty_term) {
  const auto chain = defined(R"({"analyzer.a": {
    "tokenizer": "whitespace", "filter": ["apostrophe", "fingerprint"]}})");
  BOOST_TEST(graph(*chain.find_analyzer("a"), "b 'x a") == "a b@0");
}

BOOST_AUTO_TEST_CASE(a_flat_graph_is_as_long_as_its_longest_path) {
  const auto flat = defined(R"({
    "filter.s": {"type": "synonym_graph", "synonyms": ["x, a b c, d e"]},
    "analyzer.a": {"tokenizer": "whitespace", "filter": ["s", "flatten_graph"]}})");
  BOOST_TEST(graph(*flat.find_analyzer("a"), "x y") == "a@0|d@0|x@0+3|b@1|e@1+2|c@2|y@3");
}

BOOST_AUTO_TEST_CASE(languages_drop_stop_words_and_stem) {
  for (const example& each : std::initializer_list<example>{
           {"english", "The dog's generalizations, agreed hopping possibly",
            "[dog][gener][agre][hop][possibl]"},
           {"french", "L'avion des chevaux chanteuses", "[avion][cheval][chant]"},
           {"german", "Die Häuser der Straße", "[haus][strass]"},
           {"spanish", "las luces", "[luz]"},
           {"russian", "и книгами", "[книг]"},
           {"turkish", "İstanbul'da IŞIKLAR", "[istanbul][ışık]"},
           {"cjk", "ＡＢ 北京大 火 ｶﾞｷ", "[ab][北京][京大][火][ガキ]"},
           {"ik_smart", "火车站", "[火车][站]"},
           {"fingerprint", "b É a b", "[a b e]"}})
    BOOST_TEST(terms(*built_in_analyzer(each.stage), each.text) == each.expected);
}

BOOST_AUTO_TEST_CASE(stripped_markup_keeps_the_offsets_of_its_text) {
  const std::string_view text = "<p title='a>b'>caf&eacute;<!-- x --> 1<2<script>y</script>z";
  const token_list list = analyzed(*analyzer_with("char_filter", R"("type":"html_strip")"), text);
  std::string shown;
  for (const token& each : list.tokens)
    shown += fmt::format("{}={}|", list.term(each), text.substr(each.start, each.end - each.start));
  BOOST_TEST(shown == "café=caf&eacute;<!-- x -->|1<2=1<2|z=z|");
}

BOOST_AUTO_TEST_CASE(normalizing_changes_a_term_but_never_splits_or_stems_it) {
  BOOST_TEST(built_in_analyzer("german")->normalize("Die HÄUSER") == "die hauser");
  BOOST_TEST(built_in_analyzer("whitespace")->normalize("A b") == "A b");
}

BOOST_AUTO_TEST_CASE(derived_analyzers_fill_the_holes_of_stop_words) {
  const auto base = built_in_analyzer("stop");
  BOOST_TEST(graph(*with_shingles(base, 2), "x y the z") == "x y@0|y _@1");
  BOOST_TEST(graph(*with_shingles(base, 3, {.filler = "", .pads_end = true}), "x y") ==
             "x y @0|y  @1");
  BOOST_TEST(graph(*with_prefixes(base, 2, 3), "x the fish") == "fi@2|fis@2");
}

BOOST_AUTO_TEST_CASE(a_text_that_would_explode_is_refused_by_the_check) {
  const std::string long_word(400'000, 'a');
  for (const example& each : std::initializer_list<example>{
           {R"("type":"path_hierarchy","delimiter":"a")", long_word, "limit"},
           {R"("type":"ngram","min_gram":60000,"max_gram":60000)", long_word, "limit"},
           {R"x("type":"pattern","pattern":"(?=(a+)+b)")x", long_word, "backtracks"}}) {
    const auto chain = analyzer_with("tokenizer", each.stage);
    BOOST_TEST(
        refusal([&] { return chain->check(each.text); }).find(each.expected) != std::string::npos,
        each.stage);
  }
}

BOOST_AUTO_TEST_CASE(both_engines_find_the_same_matches) {
  constexpr auto atoms = std::to_array<std::string_view>({"a", "b+", "\\w", "\\W*", "\\s", "\\d?",
                                                          ".", "[^a]", "[\\w-]", "[\\Sé]", "\\p{L}",
                                                          "\\p{Upper}", "\\b", "(a|é)", "^", "|"});
  constexpr auto letters =
      std::to_array<std::string_view>({"a", "b", "B", "é", "É", "1", " ", "-", "\r", "👍"});
  const auto matches = [](const std::string& source, std::string_view text) {
    const java_pattern pattern{source};
    pattern_matcher matcher{pattern, text.size()};
    std::string found;
    for (matcher.reset(text); matcher.find();)
      found += fmt::format("{}-{} ", matcher.start(), matcher.end());
    return found;
  };
  for (unsigned seed = 0; seed < 1000; ++seed) {
    std::mt19937 random{seed};
    std::string source;
    std::string text;
    for (auto count = 1 + random() % 4; count > 0; --count)
      source += atoms[random() % atoms.size()];
    for (auto count = random() % 12; count > 0; --count)
      text += letters[random() % letters.size()];
    // Only ICU runs a look-ahead.
    BOOST_TEST_REQUIRE(matches(source, text) == matches("(?=)(?:" + source + ")", text),
                       source << " in " << text);
  }
}

bool is_sound(const token_list& list, std::string_view text) {
  const auto is_boundary = [](std::string_view bytes, std::size_t offset) {
    return offset == bytes.size() || (offset < bytes.size() && !continues_character(bytes[offset]));
  };
  std::uint32_t position = 0;
  for (const token& each : list.tokens) {
    if (each.position < position || each.position >= list.position_count ||
        each.position_length == 0 || each.start > each.end || !is_boundary(text, each.start) ||
        !is_boundary(text, each.end) || !is_boundary(list.bytes, each.term_offset) ||
        !is_boundary(list.bytes, each.term_offset + each.term_size))
      return false;
    position = each.position;
  }
  return true;
}

BOOST_AUTO_TEST_CASE(any_chain_makes_tokens_that_can_be_indexed_and_highlighted) {
  const std::vector<std::string> splitters =
      split_words("standard whitespace keyword ngram path_hierarchy uax_url_email chinese_words");
  const std::vector<std::string> filters = split_words(
      "lowercase uppercase stop shingle ngram edge_ngram cjk_bigram cjk_width word_delimiter "
      "word_delimiter_graph flatten_graph keyword_repeat unique fingerprint trim elision reverse "
      "porter_stem snowball asciifolding limit truncate stacked paths joined branches erase "
      "common");
  const std::vector<std::string> pieces =
      split_words("the a b fox Wi-Fi l' İ ȺB é 北京 ｶﾞ 👍 / -- 42 <b> &amp; x.io");
  const std::string_view definitions = R"(
    "char_filter.spread": {"type": "pattern_replace", "pattern": "o*", "replacement": "é "},
    "filter.stacked": {"type": "synonym", "lenient": true, "synonyms": ["fox, red 北 dog"]},
    "filter.paths": {"type": "synonym_graph", "lenient": true, "synonyms": ["b, x y z, 42 fox"]},
    "filter.joined": {"type": "word_delimiter_graph", "catenate_all": true,
                      "catenate_numbers": true, "generate_word_parts": false},
    "filter.branches": {"type": "multiplexer", "filters": ["stop", "word_delimiter, shingle"]},
    "filter.erase": {"type": "pattern_replace", "pattern": "[a-f]"},
    "filter.common": {"type": "common_grams", "common_words": "a", "query_mode": true})";
  for (unsigned seed = 0; seed < 600; ++seed) {
    std::mt19937 random{seed};
    const auto any = [&](const std::vector<std::string>& all) {
      return all[random() % all.size()];
    };
    std::string chain = seed % 2 == 0 ? any({"stacked", "paths"}) : "trim";
    for (int count = 0; count < 4; ++count) {
      const std::string name = any(filters);
      chain += name == "stacked" || name == "paths" ? "" : "," + name;
    }
    const auto stages =
        defined(fmt::format(
                    R"({{{},"analyzer.a":{{"char_filter":"{}","tokenizer":"{}","filter":"{}"}}}})",
                    definitions, any({"", "", "html_strip", "spread"}), any(splitters), chain))
            .find_analyzer("a");
    for (int round = 0; round < 4; ++round) {
      std::string text;
      for (auto count = random() % 8; count > 0; --count)
        text += any(pieces) + any({" ", " ", ""});
      BOOST_TEST_REQUIRE(is_sound(analyzed(*stages, text), text), chain << ", seed " << seed);
    }
  }
}

BOOST_AUTO_TEST_CASE(an_index_keeps_its_own_copy_of_a_word_file) {
  const temporary_directory data;
  const std::string folder = data.path() + "/config";
  const word_folder files{local_disk(), data.path()};
  const auto naming = [](std::string_view path) {
    return analysis_settings(
        fmt::format(R"({{"analyzer.a":{{"type":"stop","stopwords_path":"{}"}}}})", path));
  };
  local_disk().create_directory(folder);
  local_disk().create(folder + "/stop.txt")->append("# animals\r\n fox \r\n\ndog");
  local_disk().create(folder + "/latin1.txt")->append("caf\xE9");
  local_disk().create(data.path() + "/outside.txt")->append("fox");
  const settings copied = files.with_files(naming("stop.txt"));
  local_disk().remove(folder + "/stop.txt");
  const index_analysis index{files.with_files(copied)};
  BOOST_TEST(terms(*index.find_analyzer("a"), "the fox dog animals") == "[the][animals]");
  for (const std::string& path :
       {std::string{"stop.txt"}, std::string{"latin1.txt"}, std::string{"."},
        std::string{"../outside.txt"}, data.path() + "/outside.txt"})
    BOOST_TEST(!refusal([&] { return files.with_files(naming(path)); }).empty(), path);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
