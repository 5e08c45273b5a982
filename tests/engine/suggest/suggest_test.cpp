#include "engine/suggest/suggest.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/base/message.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/pacer.hpp"
#include "engine/suggest/phrase_model.hpp"
#include "engine/suggest/vocabulary.hpp"
#include "tests/engine/suggest/json_shard.hpp"

namespace troupe {
namespace {

constexpr std::string_view shingled_body = R"({"t":{"type":"text","analyzer":"grams"}})";
constexpr std::string_view shingle_settings = R"({"index.analysis":{
    "filter":{"grams":{"type":"shingle","max_shingle_size":3}},
    "analyzer":{"grams":{"tokenizer":"standard","filter":["lowercase","grams"]}}}})";

/// The reply for a suggester named `s`, as if each of `copies` shards were `shard`.
std::string reply_to(const json_shard& shard, std::string_view definition, unsigned copies = 1) {
  const json_document section{fmt::format(R"({{"s":{}}})", definition)};
  const auto request = parse_suggest(section.root());
  const query_context context;
  message_builder<schema::Suggestions> answer;
  suggest(
      *request, {*shard.fields, shard.documents, context},
      [](doc_id doc, float score, std::string_view /*nested_path*/) {
        return fmt::format(R"({{"doc":{},"_score":{}}})", doc, score);
      },
      [] { return false; }, *answer);
  BOOST_TEST(is_sound_answer(*request, answer->asReader()));
  suggestion_merger merger{*request};
  for (unsigned slot = 0; slot < copies; ++slot)
    merger.add(slot, answer->asReader());
  return merger.finish(false);
}

/// One member of each option, or the reason for a 400.
std::string listed(const json_shard& shard, std::string_view definition,
                   std::string_view member = "text") {
  try {
    const json_document reply{reply_to(shard, definition)};
    std::string list;
    for (const json_value& entry : *reply.root().find("s"))
      for (const json_value& option : *entry.find("options"))
        list += fmt::format("{};", option.find(member)->text());
    return list;
  } catch (const error& failure) {
    return fmt::format("{} {}", failure.status(), failure.reason());
  }
}

struct example {
  std::string_view definition;
  std::string_view expected;
  std::string_view member = "text";
};

void check(const json_shard& shard, const std::vector<example>& examples) {
  for (const example& each : examples)
    BOOST_TEST(listed(shard, each.definition, each.member) == each.expected);
}

struct prizes : json_shard {
  prizes() : json_shard(shingled_body, shingle_settings) {
    add({R"({"t":"nobel prize"})", R"({"t":"the nobel prize for peace"})"});
    add({R"({"t":"noble warriors"})", R"({"t":"novel price"})", R"({"t":"a nobel prize"})"});
  }
};

/// Tries every phrase.
void enumerate(std::span<const word_choices> places, std::size_t errors_left, phrase_model& model,
               const scored_phrase& begun, std::vector<scored_phrase>& out) {
  const std::size_t place = begun.picks.size();
  if (place == places.size())
    return out.push_back(begun);
  for (std::size_t pick = 0; pick < places[place].size(); ++pick) {
    const std::size_t errors = places[place][pick].is_original ? 0 : 1;
    scored_phrase longer{begun.picks + static_cast<char16_t>(pick), begun.log_score};
    std::vector<const word_choice*> words;
    for (std::size_t at = place - std::min(place, model.memory()); at <= place; ++at)
      words.push_back(&places[at][longer.picks[at]]);
    longer.log_score += model.log_score(words);
    if (errors <= errors_left)
      enumerate(places, errors_left - errors, model, longer, out);
  }
}

BOOST_AUTO_TEST_SUITE(suggesters)

BOOST_FIXTURE_TEST_CASE(terms_are_corrected_by_likeness_and_frequency, prizes) {
  check(*this,
        {{R"({"text":"nobl prize","term":{"field":"t","analyzer":"standard"}})",
          "nobel;noble;novel;"},
         {R"({"text":"nobl","term":{"field":"t","max_edits":1,"min_doc_freq":2}})", "nobel;"},
         {R"({"text":"noble","term":{"field":"t","suggest_mode":"popular"}})", "nobel;"},
         {R"({"text":"robel","term":{"field":"t"}})", ""},
         {R"({"text":"x","term":{"field":"u"}})", "400 no mapping found for field [u]"},
         {R"({"text":"x","term":{"field":"t","size":0}})", "400 size must be positive"},
         {R"({"term":{"field":"t"}})", "400 The required text option is missing"}});
}

BOOST_FIXTURE_TEST_CASE(shards_add_their_frequencies_up, prizes) {
  BOOST_TEST(reply_to(*this, R"({"text":" peacx","term":{"field":"t","size":1}})", 2) ==
             R"({"s":[{"text":"peacx","offset":1,"length":5,)"
             R"("options":[{"text":"peace","score":0.8,"freq":2}]}]})");
}

BOOST_FIXTURE_TEST_CASE(phrases_are_corrected_by_their_shingles, prizes) {
  check(*this, {{R"({"text":"nobl prise","phrase":{"field":"t","max_errors":2,"size":1,
                   "highlight":{"pre_tag":"<","post_tag":">"}}})",
                 "<nobel prize>;", "highlighted"},
                {R"({"text":"nobl prise","phrase":{"field":"t","max_errors":2,"shard_size":20,
                   "collate":{"query":{"source":{"match_phrase":{"{{f}}":"{{suggestion}}"}}},
                   "params":{"f":"t"}}}})",
                 "nobel prize;novel price;"},
                {R"({"text":"nobl prise","phrase":{"field":"t","token_limit":2}})", ""}});
}

BOOST_FIXTURE_TEST_CASE(the_likeliest_phrases_are_those_of_trying_all, prizes) {
  vocabulary shingles{documents, fields->find("t")};
  const auto never = [] { return false; };
  pacer pace{never};
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random{seed};
    std::vector<word_choices> places(1 + seed % 4);
    for (word_choices& choices : places) {
      for (const char* term : {"for", "nobel", "prize", "the"})
        choices.push_back({term, shingles.occurrences(term), 1.0 / (1.0 + random() % 1000)});
      choices[random() % choices.size()].is_original = true;
    }
    phrase_model model{shingles, {}, 1 + seed % 3};
    std::vector<scored_phrase> all;
    enumerate(places, 2, model, {}, all);
    std::ranges::stable_sort(all, std::greater{}, &scored_phrase::log_score);
    all.resize(3);
    BOOST_TEST(std::ranges::equal(likeliest_phrases(places, 2, 3, model, pace), all, {},
                                  &scored_phrase::picks, &scored_phrase::picks),
               "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(completions_are_the_heaviest_live_inputs_with_the_prefix) {
  json_shard shard{R"({"c":{"type":"completion"}})"};
  std::mt19937 random{1};
  std::vector<std::pair<std::size_t, std::string>> live;
  for (const std::size_t size : {5000, 30}) {
    std::vector<std::string> sources;
    std::vector<doc_id> deleted;
    for (doc_id doc = 0; doc < size; ++doc) {
      std::string input(6, 'a');
      std::ranges::generate(input, [&random] { return "aaab"[random() % 4]; });
      const std::size_t weight = (doc + size) * 7919 % 100'003;
      sources.push_back(fmt::format(R"({{"c":{{"input":"{}","weight":{}}}}})", input, weight));
      if (random() % 5 == 0)
        deleted.push_back(doc);
      else
        live.emplace_back(weight, input);
    }
    shard.add(sources, deleted);
  }
  std::ranges::sort(live, std::greater{});
  for (const std::string_view prefix : {"a", "b", "aab", "bbbb", "aaaaaa", "c"}) {
    std::string expected;
    for (const auto& [weight, input] : live)
      if (input.starts_with(prefix) && std::ranges::count(expected, ';') < 7)
        expected += fmt::format("{};", weight);
    const auto request =
        fmt::format(R"({{"prefix":"{}","completion":{{"field":"c","size":7}}}})", prefix);
    BOOST_TEST(listed(shard, request, "_score") == expected);
  }
}

BOOST_AUTO_TEST_CASE(completions_take_typos_patterns_and_contexts) {
  json_shard shard{R"({"c":{"type":"completion"},"kind":{"type":"keyword"},"o":{"type":"nested",
      "properties":{"k":{"type":"keyword"},"c":{"type":"completion","analyzer":"stop",
      "contexts":[{"name":"k","type":"category","path":"o.k"}]}}}})"};
  shard.add({R"({"c":["Nirvana","Nine Inch Nails"]})", R"({"c":{"input":"Nirvana","weight":4}})"});
  shard.add({R"({"c":{"input":"Nirvana","weight":9},
                 "o":[{"k":"rock","c":"Queen"},{"k":"pop","c":"Quo"},
                      {"k":"rock","c":"The Quakes"},{"k":"ska","c":"311"}]})"});
  check(shard,
        {{R"({"prefix":"ni","completion":{"field":"c"}})", "Nirvana;Nirvana;Nine Inch Nails;"},
         {R"({"prefix":"nir","completion":{"field":"c","skip_duplicates":true}})", "9;", "_score"},
         {R"({"prefix":"nine i","completion":{"field":"c"}})", "Nine Inch Nails;"},
         {R"({"prefix":"nirxa","completion":{"field":"c","fuzzy":{}}})", "27;12;3;", "_score"},
         {R"({"regex":"n.ne","completion":{"field":"c"}})", "Nine Inch Nails;"},
         {R"({"prefix":"q","completion":{"field":"o.c","contexts":{"k":"pop"}}})", "Quo;"},
         {R"({"regex":".*","completion":{"field":"o.c","contexts":{"k":"ska"}}})", "311;"},
         {R"({"prefix":"qua","completion":{"field":"o.c","contexts":{"k":"rock"}}})", ""},
         {R"({"prefix":"the qua","completion":{"field":"o.c","contexts":{"k":"rock"}}})",
          "The Quakes;"},
         {R"({"prefix":"the que","completion":{"field":"o.c","contexts":{"k":"rock"}}})", "Queen;"},
         {R"({"prefix":"q","completion":{"field":"o.c","contexts":{"k":
              ["rock",{"context":"p","prefix":true,"boost":2}]}}})",
          "Quo;Queen;"},
         {R"({"prefix":"q","completion":{"field":"o.c"}})",
          "400 Missing mandatory contexts in context query"},
         {R"({"prefix":"q","completion":{"field":"kind"}})",
          "400 Field [kind] is not a completion suggest field"}});
}

BOOST_AUTO_TEST_CASE(a_foreign_answer_must_fit_the_request) {
  const json_document section{R"({"s":{"prefix":"a","completion":{"field":"c"}}})"};
  const auto request = parse_suggest(section.root());
  message_builder<schema::Suggestions> answer;
  BOOST_TEST(!is_sound_answer(*request, answer->asReader()));
  auto option = answer->initSuggesters(1)[0].initEntries(1)[0].initOptions(1)[0];
  for (const std::string_view hit : {"", "{}", R"({"a":1},"b":{})", R"({"a":1})"}) {
    option.setHit(as_data(hit));
    BOOST_TEST(is_sound_answer(*request, answer->asReader()) == (hit == R"({"a":1})"), hit);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
