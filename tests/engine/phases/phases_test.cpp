#include <algorithm>
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>
#include <numeric>
#include <random>
#include <set>

#include "engine/phases/hit_merger.hpp"
#include "engine/phases/parsed_search.hpp"
#include "engine/phases/search_request.hpp"
#include "engine/phases/sort_column.hpp"

namespace troupe {
namespace {

using boost::unit_test::data::xrange;

std::string refusal_of(const search_text& text) {
  try {
    std::ignore = parse_search(text);
    return "accepted";
  } catch (const error& failure) {
    return fmt::format("{} {}: {}", failure.status(), failure.type(), failure.reason());
  }
}

std::string sort_of(std::string_view body, std::string_view overrides = {}) {
  const parsed_search search = parse_search({body, overrides});
  std::string keys;
  for (const sort_request& key : search.request().hits.sort)
    keys += fmt::format("{}{}",
                        key.by == sort_key::source::field   ? key.field
                        : key.by == sort_key::source::score ? "_score"
                                                            : "_doc",
                        key.descending ? '-' : '+');
  return keys;
}

BOOST_AUTO_TEST_SUITE(request_parsing)

BOOST_AUTO_TEST_CASE(a_sort_has_many_spellings) {
  BOOST_TEST(sort_of(R"({"sort":"a"})") == "a+");
  BOOST_TEST(sort_of(R"({"sort":{"a":"DESC","b":{"order":"asc"}}})") == "a-b+");
  BOOST_TEST(sort_of(R"({"sort":["_score",{"_doc":"desc"},{"a":{}}]})") == "_score-_doc-a+");
  BOOST_TEST(sort_of(R"({"sort":{"_score":"asc"}})") == "_score+");
  BOOST_TEST(sort_of(R"({"sort":["_score"]})") == "");
  BOOST_TEST(sort_of(R"({"sort":"a"})", R"({"sort":[{"b":"desc"}]})") == "a+b-");
}

BOOST_AUTO_TEST_CASE(the_url_overrides_the_body) {
  const auto search = parse_search({R"({"size":3,"from":"4","_source":false,"version":true})",
                                    R"({"size":5,"_source":{"includes":["a"]}})"});
  const hits_request& hits = search.request().hits;
  BOOST_TEST(hits.window() == 9);
  BOOST_TEST(hits.fetch.version);
  BOOST_TEST((hits.fetch.source == source_filter{.includes = {"a"}}));
}

BOOST_AUTO_TEST_CASE(stored_fields_turn_the_source_off_unless_it_is_asked_for) {
  const auto fetch_of = [](std::string_view body) {
    return parse_search({body}).request().hits.fetch;
  };
  BOOST_TEST(!fetch_of(R"({"stored_fields":[]})").source.enabled);
  BOOST_TEST(fetch_of(R"({"stored_fields":["a","_source"]})").source.enabled);
  BOOST_TEST(fetch_of(R"({"_source":true,"stored_fields":"*"})").source.enabled);
  BOOST_TEST(!fetch_of(R"({"stored_fields":"_none_"})").identity);
}

BOOST_AUTO_TEST_CASE(totals_are_tracked_as_far_as_asked) {
  const auto limit_of = [](std::string_view body, bool as_integer = false) {
    return parse_search({body, {}, 0, as_integer}).request().hits.total_limit;
  };
  BOOST_TEST((limit_of("") == 10'000));
  BOOST_TEST((limit_of("", true) == ranking::count_all));
  BOOST_TEST((limit_of(R"({"track_total_hits":true})") == ranking::count_all));
  BOOST_TEST((limit_of(R"({"track_total_hits":"7"})") == 7));
  BOOST_TEST(!limit_of(R"({"track_total_hits":-1})", true));
  BOOST_TEST(refusal_of({R"({"track_total_hits":7})", {}, 0, true}).ends_with("accurate, got 7"));
}

BOOST_AUTO_TEST_CASE(a_point_in_time_breaks_ties_unless_the_cursor_lacks_the_value) {
  const std::string_view point = R"({"pit":{"id":"x"}})";
  BOOST_TEST(sort_of("{}", point) == "");
  BOOST_TEST(sort_of(R"({"sort":"_score"})", point) == "_score-_doc+");
  BOOST_TEST(sort_of(R"({"sort":"a","search_after":[1,2]})", point) == "a+_doc+");
  BOOST_TEST(sort_of(R"({"sort":"a","search_after":[1]})", point) == "a+");
  BOOST_TEST(sort_of(R"({"sort":{"_shard_doc":"desc"}})", point) == "_doc-");
}

BOOST_AUTO_TEST_CASE(a_scroll_rules_out_other_ways_to_page) {
  for (const std::string_view body :
       {R"({"from":1})", R"({"size":0})", R"({"track_total_hits":5})", R"({"pit":{"id":"x"}})",
        R"({"sort":"a","search_after":[1]})", R"({"collapse":{"field":"a"}})"})
    BOOST_TEST(refusal_of({.body = body, .is_scroll = true}).ends_with("scroll context;"), body);
}

BOOST_AUTO_TEST_CASE(what_is_wrong_or_unsupported_is_named) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {R"({"match":{}})", "400 parsing_exception: Unknown key for a START_OBJECT in [match]."},
      {R"({"size":[1]})", "400 parsing_exception: Unknown key for a START_ARRAY in [size]."},
      {"[]", "400 parsing_exception: Expected [START_OBJECT] but found [START_ARRAY]"},
      {R"({"query":{"nothing":{}}})", "400 parsing_exception: unknown query [nothing]"},
      {R"({"from":-2})", "[from] parameter cannot be negative"},
      {R"({"size":3000000000})", "[size] is out of range"},
      {R"({"timeout":5})", "[timeout]"},
      {R"({"knn":{"k":1}})", "[knn] is not supported yet"},
      {R"({"terminate_after":-1})", "terminateAfter must be > 0"},
      {R"({"indices_boost":[{"a":1,"b":2}]})", "one index in [indices_boost]"},
      {R"({"indices_boost":{"a":-1}})", "boost must be a positive float"},
      {R"({"pit":{}})", "id is not provided"},
      {R"({"slice":{"id":0,"max":2}})", "[slice] can only be used with [scroll]"},
      {R"({"slice":{"id":2,"max":2}})", "[slice] failed to parse field [max]"},
      {R"({"sort":"_shard_doc"})", "cannot be used without [point in time]"},
      {R"({"sort":"a","rescore":{"query":{"rescore_query":{"match_all":{}}}}})", "[sort] option"},
      {R"({"aggs":{},"explain":false,"terminate_after":0,"stats":["a"]})", "accepted"},
      {R"({"sort":[1]})", "malformed sort format"},
      {R"({"sort":{"a":"up"}})", "[up]"},
      {R"({"sort":{"a":{"x":1}}})", "[field_sort] unknown field [x]"},
      {R"({"search_after":[]})", "at least one value"},
      {R"({"search_after":[{}]})", "inside search_after"},
      {R"({"search_after":[1],"sort":"a","from":1})", "[from] parameter must be set to 0"},
      {R"({"search_after":[1],"sort":"a","collapse":{"field":"b"}})", "accepted"},
      {R"({"stored_fields":["_none_","a"]})", "cannot combine _none_"},
      {R"({"stored_fields":"_none_","_source":true})", "cannot be disabled if [_source]"},
      {R"({"collapse":{"field":"a","inner_hits":{"collapse":{"field":"b","inner_hits":{}}}}})",
       "failed to parse field [collapse]"},
      {R"({"collapse":{}})", "[collapse] needs a [field]"},
      {R"({"collapse":{"field":"a","inner_hits":{}}})", "must have a [name]"},
      {R"({"collapse":{"field":"a","inner_hits":{"query":{}}}})", "unknown field [query]"},
  };
  for (const auto& [body, expected] : cases) {
    const std::string refusal = refusal_of({body});
    BOOST_TEST(refusal.find(expected) != std::string::npos, body << " gave " << refusal);
  }
}

BOOST_AUTO_TEST_SUITE_END()

struct sample_hit {
  double number;
  sort_value term;
  sort_value group;
  hit_address address;
  /// Tells the hits of a shard apart.
  std::uint32_t serial;
};

/// Shards with random hits that sort by a number and a term, and a naive judge of their merge.
class merge_trial {
public:
  explicit merge_trial(int seed) : random_(seed) {
    request.from = draw(5);
    request.size = 1 + draw(12);
    request.collapse_field = draw(2) == 0 ? "g" : "";
    request.sort = {{.descending = draw(2) == 0},
                    {.descending = draw(2) == 0, .missing_first = draw(2) == 0}};
    shards.resize(1 + draw(9));
    for (std::uint32_t shard = 0; shard < shards.size(); ++shard) {
      for (auto count = draw(25); count > 0; --count)  // Even shards hold integers.
        shards[shard].push_back(
            {(draw(9) - 4.0) / (1 + shard % 2), term(3), term(14), {shard, 0}, count});
      all_.insert(all_.end(), shards[shard].begin(), shards[shard].end());
      keep_best(shards[shard]);
      for (std::uint32_t rank = 0; rank < shards[shard].size(); ++rank)
        shards[shard][rank].address.rank = rank;
    }
  }

  std::uint32_t draw(std::uint32_t below) { return static_cast<std::uint32_t>(random_() % below); }

  std::vector<std::uint32_t> random_order() {
    std::vector<std::uint32_t> order(shards.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random_);
    return order;
  }

  [[nodiscard]] message<schema::QueryResult> result_of(std::uint32_t shard) const {
    const auto count = static_cast<unsigned>(shards[shard].size());
    message_builder<schema::QueryResult> result;
    result->setHitCount(count);
    auto keys = result->initSortValues(2);
    shard % 2 == 0 ? void(keys[0].initIntegers(count)) : void(keys[0].initReals(count));
    std::vector<sort_value> terms;
    for (const sample_hit& hit : shards[shard]) {
      if (keys[0].isReals())
        keys[0].getReals().set(hit.address.rank, hit.number);
      else
        keys[0].getIntegers().set(hit.address.rank, static_cast<std::int64_t>(hit.number));
      terms.insert(terms.end(), {hit.term, hit.group});
    }
    write_terms(keys[1].initTerms(), {terms, 0, 2});
    write_terms(result->initGroups(), {terms, 1, 2});
    return std::move(result).finish();
  }

  /// Sorts all that the shards hold, not just what they sent.
  [[nodiscard]] std::vector<hit_address> expected_page() const {
    std::vector<sample_hit> best = all_;
    keep_best(best);
    std::vector<hit_address> page;
    for (std::size_t place = request.from; place < best.size(); ++place)
      for (const sample_hit& sent : shards[best[place].address.shard])
        if (sent.serial == best[place].serial)
          page.push_back(sent.address);
    return page;
  }

  hits_request request;
  std::vector<std::vector<sample_hit>> shards;

private:
  sort_value term(std::uint32_t kinds) {
    const auto kind = draw(kinds + 1);
    return kind == kinds ? sort_value{} : sort_value{std::string(kind, 'a')};
  }

  void keep_best(std::vector<sample_hit>& hits) const {
    std::ranges::stable_sort(hits, [this](const sample_hit& left, const sample_hit& right) {
      if (left.number != right.number)
        return (left.number < right.number) != request.sort[0].descending;
      if (left.term.index() != right.term.index())
        return (left.term.index() == 0) == request.sort[1].missing_first;
      return left.term != right.term && (left.term < right.term) != request.sort[1].descending;
    });
    std::set<sort_value> groups;
    if (!request.collapse_field.empty())
      std::erase_if(hits, [&](const sample_hit& hit) { return !groups.insert(hit.group).second; });
    hits.resize(std::min<std::size_t>(hits.size(), request.window()));
  }

  std::mt19937_64 random_;
  std::vector<sample_hit> all_;
};

message<schema::QueryResult> scored(std::vector<double> scores, std::uint64_t total) {
  message_builder<schema::QueryResult> result;
  result->setHitCount(static_cast<unsigned>(scores.size()));
  result->setTotal(total);
  result->initSortValues(1)[0].setReals(kj::arrayPtr(std::as_const(scores).data(), scores.size()));
  return std::move(result).finish();
}

BOOST_AUTO_TEST_SUITE(merging)

BOOST_DATA_TEST_CASE(any_order_and_batch_size_give_the_page_of_one_big_sort, xrange(300), seed) {
  merge_trial trial{seed};
  hit_merger merger{trial.request, 2 + trial.draw(8)};
  for (const std::uint32_t shard : trial.random_order())
    merger.add(shard, *trial.result_of(shard));
  const merged_hits page = std::move(merger).finish();
  BOOST_TEST((page.winners == trial.expected_page()));
}

BOOST_DATA_TEST_CASE(a_shard_that_is_not_needed_holds_no_winner, xrange(300), seed) {
  merge_trial trial{seed};
  trial.request.total_limit.reset();
  hit_merger merger{trial.request, 512};
  for (const std::uint32_t shard : trial.random_order()) {
    message_builder<schema::CanMatchResult> promise;
    if (!trial.shards[shard].empty())
      promise->initBest().setReals({trial.shards[shard].front().number});
    if (merger.needs(merger.promise_of(*promise)))
      merger.add(shard, *trial.result_of(shard));
  }
  const merged_hits page = std::move(merger).finish();
  BOOST_TEST((page.winners == trial.expected_page()));
}

BOOST_AUTO_TEST_CASE(the_floor_is_the_last_score_of_a_full_window) {
  const hits_request request{.from = 1, .size = 2, .total_limit = 10};
  hit_merger merger{request, 512};
  merger.add(0, *scored({5, 1}, 2));
  BOOST_TEST(!merger.score_floor());
  BOOST_TEST(merger.left_to_count() == 8);
  merger.add(1, *scored({4, 3, 2}, 8));
  BOOST_TEST((merger.score_floor() == 3.0F));
  BOOST_TEST(merger.left_to_count() == 1);
  BOOST_TEST((hit_merger{merger}.finish().total == total_hits{10, false}));
  merger.add(2, *scored({}, 1));
  BOOST_TEST(merger.left_to_count() == 0);
  const merged_hits page = std::move(merger).finish();
  BOOST_TEST((page.total == total_hits{10, true}));
}

BOOST_AUTO_TEST_CASE(results_are_reduced_in_batches) {
  const hits_request request;
  for (const auto& [batch_size, phases] : {std::pair{2U, 4U}, {3U, 2U}, {5U, 1U}}) {
    hit_merger merger{request, batch_size};
    for (std::uint32_t shard = 0; shard < 5; ++shard)
      merger.add(shard, *scored({1}, 1));
    const merged_hits page = std::move(merger).finish();
    BOOST_TEST(page.reduce_phases == phases);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
