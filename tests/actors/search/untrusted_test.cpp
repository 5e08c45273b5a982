#include "engine/phases/untrusted.hpp"

#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>

#include "actors/runtime/actor.hpp"
#include "actors/search/remote/locating.hpp"
#include "tests/actors/search/fixtures.hpp"

namespace troupe {
namespace {

/// Whether `check` takes the value that `fill` makes.
template <class T, class Fill, class Check>
bool passes(Fill fill, Check check) {
  message_builder<T> value;
  fill(*value);
  const auto checked = attempt([&] { check(value->asReader()); });
  BOOST_TEST((checked.ok() || checked.failure().status() == 500));
  return checked.ok();
}

bool takes_hits(std::string_view json, std::vector<std::uint32_t> ends) {
  return passes<schema::FetchResult>(
      [&](auto out) {
        out.setJson(as_data(json));
        out.setEnds(kj::arrayPtr(std::as_const(ends).data(), ends.size()));
      },
      [](auto hits) { check_hits(hits, 2); });
}

bool takes_terms(std::uint32_t hit_count, std::vector<std::uint32_t> ends) {
  return passes<schema::QueryResult>(
      [&](auto out) {
        out.setHitCount(hit_count);
        auto terms = out.initSortValues(1)[0].initTerms();
        terms.setBytes(as_data("abcd"));
        terms.setEnds(kj::arrayPtr(std::as_const(ends).data(), ends.size()));
        terms.initMissing(static_cast<unsigned>(ends.size()));
      },
      [](auto result) { check_answer(result, {.window = 2, .also_fetch = false}); });
}

bool takes_shard(std::string_view address, std::uint32_t index, std::uint32_t node) {
  return passes<schema::LocateResult>(
      [&](auto out) {
        out.initNodes(1)[0].setAddress(as_data(address));
        out.initIndices(1);
        auto shard = out.initShards(1)[0];
        shard.setIndex(index);
        shard.initCopies(1).set(0, node);
      },
      check_located);
}

/// Asks the first node's reader about context 1 of the index `w`, and runs until it has answered.
struct direct_asker {
  direct_asker() { world.create_index(woods("w", 1)); }

  template <class Request>
  std::shared_ptr<std::string> send(Request request) {
    auto heard = std::make_shared<std::string>();
    ask(plan.scope->nodes[0].reader, std::move(request),
        [heard](auto answer) { *heard = answer.ok() ? "ok" : answer.failure().reason(); });
    world.run();
    return heard;
  }

  std::shared_ptr<std::string> query(std::string_view body = "{}") {
    message_builder<schema::Search> search;
    search->setBody(as_data(body));
    message_builder<schema::QueryRequest> details;
    details->initTarget().initShard().setIndexUuid("w");
    details->setTimeLimitNanos(std::numeric_limits<std::int64_t>::max());
    return send(query_request{std::move(search).finish(), std::move(details).finish(), {}});
  }

  std::string fetch(std::uint32_t rank, unsigned times) {
    message_builder<schema::FetchRequest> request;
    for (auto ranks = request->initRanks(times); times > 0; --times)
      ranks.set(times - 1, rank);
    return *send(std::move(request).finish());
  }

  simulation world{{.readers = nothing_inline}};
  search_plan plan = world.plan({}, "{}");
};

BOOST_AUTO_TEST_SUITE(untrusted)

BOOST_AUTO_TEST_CASE(hits_must_be_as_many_as_were_asked_for_and_each_an_object) {
  BOOST_TEST(takes_hits(R"({"a":1}{"b":2})", {7, 14}));
  BOOST_TEST(!takes_hits(R"({"a":1}{"b":2})", {7}));
  BOOST_TEST(!takes_hits(R"({"a":1}{"b":2})", {7, 15}));
  BOOST_TEST(!takes_hits(R"({"a":1}{"b":2})", {7, 0}));
  BOOST_TEST(!takes_hits(R"({"a":1}]}],{"b":2})", {7, 18}));
  BOOST_TEST(!takes_hits(R"({"a":1}{})", {7, 9}));
}

BOOST_AUTO_TEST_CASE(ranked_hits_must_fit_the_window_and_their_terms_the_bytes) {
  BOOST_TEST(takes_terms(2, {1, 4}));
  BOOST_TEST(!takes_terms(3, {1, 2, 4}));
  BOOST_TEST(!takes_terms(2, {4}));
  BOOST_TEST(!takes_terms(2, {3, 1}));
  BOOST_TEST(!takes_terms(2, {1, 5}));
}

BOOST_AUTO_TEST_CASE(no_term_is_in_more_documents_than_its_field) {
  for (const std::uint64_t with_term : {5, 6}) {
    const auto fill = [with_term](auto out) {
      auto field = out.initFields(1)[0];
      field.setDocCount(5);
      field.initTerms(1)[0].setDocCount(with_term);
    };
    BOOST_TEST(passes<schema::Statistics>(fill, check_statistics) == (with_term == 5));
  }
}

BOOST_AUTO_TEST_CASE(located_shards_must_refer_to_what_the_answer_lists) {
  BOOST_TEST(takes_shard("far:9443", 0, 0));
  BOOST_TEST(!takes_shard("far", 0, 0));
  BOOST_TEST(!takes_shard("far:9443", 1, 0));
  BOOST_TEST(!takes_shard("far:9443", 0, 1));
}

BOOST_AUTO_TEST_CASE(an_impossible_answer_fails_only_the_other_clusters_shard) {
  simulation world{{.nodes = 2}};
  world.create_index(woods("here", 1));
  search_plan plan = world.plan({"here", "here"}, "{}");
  search_scope scope = *plan.scope;
  scope.clusters = {{"", "here"}, {"far", "here", true}};
  scope.indices[1].cluster = 1;
  scope.shards[1].copies = {1};
  scope.nodes[1].reader =
      caf::actor_cast<reader_actor>(world.context().system.spawn([]() -> caf::behavior {
        return {[](const query_request&) {
                  message_builder<schema::QueryResult> result;
                  result->setHitCount(4'000'000'000);
                  return std::move(result).finish();
                },
                [](const wire<schema::ReleaseRequest>&) {}};
      }));
  plan.scope = std::make_shared<const search_scope>(std::move(scope));
  const auto search = world.search(std::move(plan));
  BOOST_TEST(search->result().found.total->value == 60);
  BOOST_TEST(mentions(search->reply(), R"("far":{"status":"skipped")"));
  BOOST_TEST(mentions(search->reply(), "impossible number of hits"));
}

BOOST_FIXTURE_TEST_CASE(a_reader_refuses_ranks_that_it_did_not_give, direct_asker) {
  BOOST_TEST(*query() == "ok");
  BOOST_TEST(mentions(fetch(0, 11), "more hits than"));
  BOOST_TEST(fetch(10, 1) != "ok");
  BOOST_TEST(fetch(9, 1) == "ok");
}

BOOST_FIXTURE_TEST_CASE(a_reader_refuses_a_context_that_a_job_is_using, direct_asker) {
  world.jobs(0).hold(job_kind::search);
  const auto first = query();
  BOOST_TEST(mentions(*query(), "is in use"));
  BOOST_TEST(mentions(fetch(0, 1), "is in use"));
  world.jobs(0).release(job_kind::search);
  world.run();
  BOOST_TEST(*first == "ok");
}

BOOST_FIXTURE_TEST_CASE(a_reader_parses_what_arrives_unparsed_however_long, direct_asker) {
  BOOST_TEST(mentions(*query(R"({"sizes":1})"), "[sizes]"));
  BOOST_TEST(mentions(*query(R"({"sizes":1})" + std::string(300'000, ' ')), "[sizes]"));
  BOOST_TEST(*query("{}" + std::string(300'000, ' ')) == "ok");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
