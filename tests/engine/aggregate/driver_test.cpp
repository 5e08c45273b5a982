#include <algorithm>
#include <array>
#include <boost/test/unit_test.hpp>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "engine/aggregate/aggregate.hpp"
#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/phases/page_writer.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/searcher.hpp"
#include "tests/engine/suggest/json_shard.hpp"

namespace troupe::aggregate {
namespace {

/// Notes the view's numbers of each owner's documents, and whether the contract was kept.
class noting_collector : public collector {
public:
  explicit noting_collector(const view& documents) : documents_(documents) {}

  void begin_segment(std::size_t index) override {
    is_sound &= !std::exchange(is_open_, true);
    base_ = documents_.base(index);
  }
  void end_segment() override { is_sound &= std::exchange(is_open_, false); }
  void collect(const doc_rows& rows) override {
    is_sound &= is_open_ && rows.size() >= 1 && rows.size() <= max_rows &&
                std::ranges::is_sorted(rows.docs);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      is_sound &= rows.owner(row) < rows.owner_end &&
                  (!rows.is_consecutive || rows.docs[row] == rows.docs[0] + row);
      seen[rows.owner(row)].push_back(base_ + rows.docs[row]);
    }
  }
  void collect_run(doc_range docs, bucket_id owner) override {
    in_runs += docs.size();
    collector::collect_run(docs, owner);
  }
  void write(bucket_id /*owner*/, partial_writer& /*out*/) override {}

  std::map<bucket_id, std::vector<doc_id>> seen;
  std::size_t in_runs = 0;
  bool is_sound = true;

private:
  const view& documents_;
  doc_id base_ = 0;
  bool is_open_ = false;
};

/// Puts every document in bucket 0, and most in another by their number within the segment.
class dealing_collector : public bucket_collector {
public:
  dealing_collector(shard_scope& shard, bool holds_back) : bucket_collector(shard) {
    if (holds_back)
      hold_children_back();
  }

  void collect(const doc_rows& rows) override {
    put(rows);
    for (std::size_t row = 0; row < rows.size(); ++row)
      if (const bucket_id bucket = rows.docs[row] % 5; bucket != 0)
        put_row(rows, row, bucket);
    flush(rows);
  }
  void write(bucket_id /*owner*/, partial_writer& /*out*/) override {}
  [[nodiscard]] std::uint32_t count_of(bucket_id bucket) const { return counts_.of(bucket); }
};

/// Segments with stretches in which all, some and few of the documents have `on`, and deletions.
struct patchy_shard {
  explicit patchy_shard(unsigned seed) {
    std::mt19937 random{seed};
    for (const doc_id size : {doc_id{70}, doc_id{18000}, doc_id{1280}}) {
      const doc_id base = shard.documents.doc_count();
      std::vector<std::string> sources;
      std::vector<doc_id> deleted;
      for (doc_id doc = 0, one_in = 1; doc < size; ++doc) {
        if (random() % 1500 == 0)
          one_in = std::array<doc_id, 4>{1, 1, 2, 200}[random() % 4];
        const bool is_on = random() % one_in == 0;
        sources.emplace_back(is_on ? R"({"on":"yes"})" : "{}");
        if (random() % 3000 == 0)
          deleted.push_back(doc);
        else if (is_on)
          wanted.push_back(base + doc);
      }
      shard.add(sources, deleted);
    }
  }

  /// Calls `use` with the scope of a search for `on`.
  template <class Use>
  void search(search_limits limits, Use use) const {
    const query_context context;
    const query on =
        parse_query(json_document{R"({"term":{"on":"yes"}})"}.root(), *shard.fields, context);
    const bool is_limited = limits.terminate_after > 0;
    const searcher matches{shard.documents, on, std::move(limits)};
    const page_source pages{*shard.fields, shard.documents, context, nullptr, nullptr, matches};
    memory_pool pool{std::size_t{1} << 30};
    memory_account memory{pool};
    const auto never = [] { return false; };
    pacer pace{never};
    shard_scope scope{*shard.fields, shard.documents, context, matches, on,        pages,
                      memory,        &pace,           1,       100,     is_limited};
    use(scope);
  }

  json_shard shard{R"({"on":{"type":"keyword"}})"};
  std::vector<doc_id> wanted;
};

const patchy_shard& the_patchy_shard() {
  static const patchy_shard made{7};
  return made;
}

std::string reason_for_refusing_tree(const std::string& section) {
  const json_document json{section};
  std::vector<document_reference> references;
  try {
    (void)parse_aggregations(json.root(), references,
                             [](const definition&) { return std::unique_ptr<aggregation>{}; });
  } catch (const error& failure) {
    return failure.status() == 400 ? failure.reason() : "not a 400";
  }
  return "accepted";
}

BOOST_AUTO_TEST_SUITE(aggregation_driver)

BOOST_AUTO_TEST_CASE(each_visible_match_is_collected_once_and_in_order) {
  const patchy_shard& patchy = the_patchy_shard();
  for (const bool scored : {false, true}) {
    for (const std::size_t limit : {std::size_t{0}, std::size_t{1500}}) {
      patchy.search({.terminate_after = limit}, [&](shard_scope& scope) {
        noting_collector noted{scope.documents};
        collect_matches(scope.matches, std::array<collector*, 1>{&noted}, scored, scope);
        std::vector<doc_id> expected = patchy.wanted;
        expected.resize(limit > 0 ? limit : expected.size());
        BOOST_TEST(noted.is_sound);
        BOOST_TEST((noted.seen[0] == expected));
        BOOST_TEST((noted.in_runs > 0) == (!scored && limit == 0));
      });
    }
  }
}

BOOST_AUTO_TEST_CASE(children_that_are_held_back_get_the_same_documents_for_wanted_buckets) {
  the_patchy_shard().search({}, [](shard_scope& scope) {
    dealing_collector eager{scope, false};
    dealing_collector holding{scope, true};
    for (dealing_collector* each : {&eager, &holding})
      each->children.push_back(std::make_unique<noting_collector>(scope.documents));
    auto& at_once = static_cast<noting_collector&>(*eager.children[0]);
    auto& later = static_cast<noting_collector&>(*holding.children[0]);
    collect_matches(scope.matches, std::array<collector*, 2>{&eager, &holding}, false, scope);
    BOOST_TEST(later.seen.empty());
    holding.prepare_children(std::array<bucket_id, 2>{3, 99});
    BOOST_TEST(later.seen.size() == 1U);
    holding.prepare_children(std::array<bucket_id, 4>{0, 1, 2, 4});
    BOOST_TEST((later.seen == at_once.seen));
    BOOST_TEST((at_once.is_sound && later.is_sound));
    for (bucket_id bucket = 0; bucket < 5; ++bucket)
      BOOST_TEST(holding.count_of(bucket) == at_once.seen[bucket].size());
  });
}

BOOST_AUTO_TEST_CASE(memory_past_the_limit_is_refused_and_all_is_given_back) {
  memory_pool pool{1'000'000};
  {
    memory_account first{pool};
    memory_account second{pool};
    first.take(700'000);
    bucket_array<std::uint64_t> counts{second};
    BOOST_CHECK_EXCEPTION(counts.up_to(50'000), error,
                          [](const error& failure) { return failure.status() == 429; });
    second.take(300'000);
    BOOST_TEST(pool.used() == 1'000'000U);
  }
  BOOST_TEST(pool.used() == 0U);
}

BOOST_AUTO_TEST_CASE(a_partial_result_is_not_read_past_its_end) {
  memory_pool pool{1'000'000};
  memory_account memory{pool};
  partial_writer out{memory};
  out.integer(1000);
  out.bytes("key");
  out.bytes("");
  message_builder<schema::Partial> built;
  out.copy_to(*built);
  partial_reader in{built->asReader(), 0};
  BOOST_CHECK_THROW((void)in.count(), error);
  BOOST_CHECK_THROW((void)in.real(), error);
  BOOST_TEST(in.bytes() == "key");
  BOOST_TEST(in.bytes().empty());
  BOOST_CHECK_THROW((void)in.bytes(), error);
  built->getByteEnds().set(0, 4);
  BOOST_CHECK_THROW((void)partial_reader(built->asReader(), 0).bytes(), error);
}

BOOST_AUTO_TEST_CASE(a_malformed_tree_is_refused_with_the_reason) {
  std::string deep = "{}";
  for (int level = 0; level < 65; ++level)
    deep = fmt::format(R"({{"a":{{"missing":{{"field":"f"}},"aggs":{}}}}})", deep);
  const std::vector<std::pair<std::string, std::string_view>> cases{
      {R"({"a>b":{"min":{"field":"f"}}})", "Invalid aggregation name [a>b]"},
      {R"({"a":1})", "starts with a [VALUE_NUMBER]"},
      {R"({"a":{"meta":{}}})", "Missing definition for aggregation [a]"},
      {R"({"a":{"min":{},"max":{}}})", "two aggregation type definitions in [a]: [min] and [max]"},
      {R"({"a":{"min":{},"aggs":{},"aggregations":{}}})", "two sub aggregation definitions"},
      {R"({"a":{"term":{}}})", "Unknown aggregation type [term] did you mean [terms]?"},
      {R"({"a":{"boxplot":{}}})", "[boxplot] aggregation is not supported"},
      {R"({"a":{"min":{"script":"1"}}})", "scripts are not supported"},
      {R"({"a":{"min":{"field":"f"},"aggs":{"b":{}}}})", "cannot accept sub-aggregations"},
      {deep, "exceeds the maximum of [64]"},
  };
  for (const auto& [section, part] : cases) {
    const std::string reason = reason_for_refusing_tree(section);
    BOOST_TEST(reason.find(part) != std::string::npos, section << ": " << reason);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::aggregate
