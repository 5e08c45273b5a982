#include <fmt/format.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <set>

#include "engine/base/error.hpp"
#include "engine/query/description.hpp"
#include "engine/query/intervals/text_rules.hpp"
#include "engine/search/positions/interval_finder.hpp"
#include "engine/search/positions/work_limit.hpp"
#include "engine/search/searcher.hpp"
#include "tests/engine/fetch/indexed_documents.hpp"
#include "tests/engine/search/model_collection.hpp"

namespace troupe {
namespace {

using kind = interval_rule::kind;
using stretch = std::pair<std::int64_t, std::int64_t>;
using stretches = std::set<stretch>;

bool holds(stretch outer, stretch inner) {
  return outer.first <= inner.first && inner.second <= outer.second;
}

stretches minimal(const stretches& all) {
  stretches kept = all;
  std::erase_if(kept, [&all](stretch own) {
    return std::ranges::any_of(all,
                               [own](stretch other) { return other != own && holds(own, other); });
  });
  return kept;
}

/// What a rule of two parts makes of one interval of each.
std::optional<stretch> joined(kind is, stretch one, stretch other) {
  const stretch both{std::min(one.first, other.first), std::max(one.second, other.second)};
  const auto only_if = [](bool condition, stretch made) {
    return condition ? std::optional{made} : std::nullopt;
  };
  switch (is) {
    case kind::block:
      return only_if(one.second + 1 == other.first, both);
    case kind::ordered:
      return only_if(one.second < other.first, both);
    case kind::containing:
      return only_if(holds(one, other), one);
    case kind::contained_by:
    case kind::not_contained_by:
      return only_if(holds(other, one), one);
    case kind::overlapping:
    case kind::not_overlapping:
      return only_if(one.first <= other.second && other.first <= one.second, one);
    case kind::before:
      return only_if(one.second < other.first, one);
    case kind::after:
      return only_if(other.second < one.first, one);
    default:
      return both;
  }
}

/// By the definitions, trying every pair. Each letter of `text` is a term.
stretches slow_intervals(const interval_rule& rule, std::string_view text) {
  stretches all;
  if (rule.is == kind::terms) {
    for (std::size_t at = text.find(rule.terms[0]); at < text.size();
         at = text.find(rule.terms[0], at + 1))
      all.emplace(at, at);
    return all;
  }
  stretches left = slow_intervals(rule.parts[0], text);
  stretches right = slow_intervals(rule.parts[1], text);
  if (rule.is == kind::any_of) {
    left.merge(right);
    return minimal(left);
  }
  for (const stretch& one : left)
    for (const stretch& other : right)
      if (const auto made = joined(rule.is, one, other))
        all.insert(*made);
  if (!is_exclusion(rule.is))
    return minimal(all);
  std::erase_if(left, [&all](stretch own) { return all.contains(own); });
  return left;
}

interval_rule random_pair_rule(const field_mapping& field, dice& random, int depth) {
  if (depth == 0 || random.one_in(4))
    return term_rule(field, random.among({"a", "b", "c"}));
  return {random.among({kind::any_of, kind::block, kind::ordered, kind::ordered, kind::unordered,
                        kind::unordered, kind::containing, kind::contained_by, kind::overlapping,
                        kind::not_contained_by, kind::not_overlapping, kind::before, kind::after}),
          {random_pair_rule(field, random, depth - 1), random_pair_rule(field, random, depth - 1)}};
}

struct weather : indexed_documents {
  weather()
      : indexed_documents(
            R"({"properties":{"t":{"type":"text"},"k":{"type":"keyword"},
                "e":{"type":"text","analyzer":"english"}}})",
            {{R"({"t":"the big bad wolf","e":"the big bad wolves"})", R"({"t":"the big wolf"})"},
             {R"({"t":"wolf and cold rain","e":"wolf and cold rains"})"}}) {}

  [[nodiscard]] query intervals(std::string_view rule) const {
    return parse(fmt::format(R"({{"intervals":{{"t":{}}}}})", rule));
  }

  [[nodiscard]] std::string matches(std::string_view rule) const {
    std::set<doc_id> docs;
    for (const ranked_hit hit : searcher{documents, intervals(rule)}.rank({}).hits)
      docs.insert(hit.doc);
    return fmt::format("{}", fmt::join(docs, " "));
  }
};

BOOST_AUTO_TEST_SUITE(interval_queries)

BOOST_AUTO_TEST_CASE(sweeps_find_the_intervals_that_the_definitions_give) {
  const field_mapping field{};
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    dice random{seed};
    std::string text = ".";
    for (std::uint32_t size = random.below(16); size > 0; --size)
      text += random.among({'a', 'b', 'c', '.'});
    const interval_rule rule = random_pair_rule(field, random, 3);
    interval_finder finder{rule};
    std::vector<std::uint32_t> positions;
    const auto read = [&](std::size_t leaf) -> std::span<const std::uint32_t> {
      positions.clear();
      for (const stretch& each : slow_intervals(*finder.leaves()[leaf], text))
        positions.push_back(static_cast<std::uint32_t>(each.first));
      return positions;
    };
    work_limit limit;
    std::vector<stretch> found;
    for (const interval& each : finder.find(read, limit))
      found.emplace_back(each.start, each.end);
    BOOST_REQUIRE_MESSAGE(std::ranges::equal(found, slow_intervals(rule, text)),
                          describe(rule, &field) << " in " << text);
  }
}

BOOST_FIXTURE_TEST_CASE(each_rule_matches_what_it_says, weather) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {R"({"match":{"query":"wolf big"}})", "0 1"},
      {R"({"match":{"query":"wolf big","ordered":true}})", ""},
      {R"({"match":{"query":"wolf big","max_gaps":0}})", "1"},
      {R"({"match":{"query":"wolf wolf"}})", ""},
      {R"({"match":{"query":"wolf and cold raining","use_field":"e","mode":"ordered",
           "max_gaps":0}})",
       "2"},
      {R"({"match":{"query":"wolf","use_field":"unmapped"}})", ""},
      {R"({"match":{"query":"big wolf","filter":{"not_containing":{"match":{"query":"bad"}}}}})",
       "1"},
      {R"({"all_of":{"ordered":true,"max_gaps":0,"intervals":[{"match":{"query":"the"}},
           {"any_of":{"intervals":[{"match":{"query":"big"}},{"match":{"query":"big bad"}}]}},
           {"match":{"query":"wolf"}}]}})",
       "0 1"},
      {R"({"prefix":{"prefix":"BA"}})", "0"},
      {R"({"wildcard":{"pattern":"*ai?"}})", "2"},
      {R"({"regexp":{"pattern":"b[aeiou]g"}})", "0 1"},
      {R"({"fuzzy":{"term":"clod"}})", "2"},
      {R"({"range":{"gt":"and","lte":"bad"}})", "0"},
  };
  for (const auto& [rule, expected] : cases)
    BOOST_TEST(matches(rule) == expected, rule);
}

BOOST_FIXTURE_TEST_CASE(rules_are_described_as_lucene_does, weather) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {R"({"match":{"query":"a b","max_gaps":2,"ordered":true}})", "t:MAXGAPS/2(ORDERED(a,b))"},
      {R"({"match":{"query":"a a"}})", "t:UNORDERED(a,a)"},
      {R"({"any_of":{"intervals":[{"prefix":{"prefix":"q"}},{"match":{"query":"x","use_field":"e"}},
           {"match":{"query":""}}]}})",
       "t:or(FIELD(e,x),MultiTerm(q*),no_match)"},
  };
  for (const auto& [rule, expected] : cases)
    BOOST_TEST(describe(intervals(rule)) == expected);
}

BOOST_FIXTURE_TEST_CASE(malformed_and_exploding_rules_are_refused, weather) {
  const std::vector<std::string> choices(
      13, R"({"any_of":{"intervals":[{"match":{"query":"a b"}},{"match":{"query":"c d"}}]}})");
  const std::vector<std::string> rules{
      "{}",
      R"({"near":{}})",
      R"({"match":{}})",
      R"({"match":{"query":"a","slop":1}})",
      R"({"match":{"query":"a","use_field":"k"}})",
      R"({"match":{"query":"a","filter":{"script":{"source":"true"}}}})",
      R"({"match":{"query":"a"},"prefix":{"prefix":"a"}})",
      R"({"range":{"gt":"a"}})",
      R"({"wildcard":{"pattern":"*","max_expansions":2}})",
      fmt::format(R"({{"all_of":{{"max_gaps":1,"ordered":true,"intervals":[{},{{"prefix":
                  {{"prefix":"a"}}}}]}}}})",
                  fmt::join(choices, R"(,{"match":{"query":"x"}},)")),
  };
  for (const std::string& rule : rules)
    BOOST_CHECK_EXCEPTION(static_cast<void>(matches(rule)), error,
                          [](const error& failure) { return failure.status() == 400; });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
