#include <boost/test/unit_test.hpp>
#include <random>

#include "engine/index/store/merge_policy.hpp"
#include "engine/index/store/source_merge.hpp"
#include "tests/engine/store/test_shard.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using schema::RefreshPolicy;
using schema::VersionType;
using texts = std::vector<std::string>;

/// Each result in a word or two, such as `created 1` or the type of its failure.
texts summary(const message<schema::WriteResponse>& response) {
  const texts names{"", "created", "updated", "deleted", "not_found", "noop"};
  texts lines;
  for (const auto result : response->getResults())
    lines.push_back(result.hasFailure()
                        ? std::string{as_view(result.getFailure().getType())}
                        : fmt::format("{} {}", names.at(static_cast<unsigned>(result.getOutcome())),
                                      result.getVersion()));
  return lines;
}

test_write external(schema::WriteKind kind, std::int64_t version,
                    VersionType type = VersionType::EXTERNAL) {
  return {.kind = kind, .id = "a", .source = "{}", .version_type = type, .version = version};
}

std::vector<test_write> numbered(int first, int count, std::size_t padding = 0) {
  std::vector<test_write> writes;
  for (int i = first; i < first + count; ++i)
    writes.push_back({INDEX, std::to_string(i),
                      fmt::format(R"({{"n":{},"text":"{}"}})", i, std::string(padding, ' '))});
  return writes;
}

struct opened_shard : test_shard {
  opened_shard() { open(); }

  void restart_after_power_cut() {
    crash();
    storage.restart();
    open();
  }
};

const std::string conflict = "version_conflict_engine_exception";

BOOST_FIXTURE_TEST_SUITE(writes, opened_shard)

BOOST_AUTO_TEST_CASE(each_operation_of_a_batch_sees_those_before_it_and_fails_alone) {
  const auto response = write({{CREATE, "a", R"({"n":1})"},
                               {CREATE, "a", R"({"n":2})"},
                               {UPDATE, "a", R"({"m":1.50})"},
                               {UPDATE, "a", R"({"m":1.5})"},
                               {INDEX, "b", R"({"n":)"},
                               {UPDATE, "c", "{}"},
                               {UPDATE, "c", R"({"n":1})", R"({"n":7})"},
                               {DELETE, "d"},
                               {INDEX, "d", "{}"}});
  texts results = summary(response);
  BOOST_TEST(response->getResults()[4].getFailure().getStatus() == 400);
  results.erase(results.begin() + 4);
  BOOST_TEST(
      results == (texts{"created 1", conflict, "updated 2", "noop 2", "document_missing_exception",
                        "created 1", "not_found 1", "created 2"}),
      boost::test_tools::per_element());
  BOOST_TEST(get("a").value_or("") == R"({"n":1,"m":1.50})");
  BOOST_TEST(get("c").value_or("") == R"({"n":7})");
  BOOST_TEST(store->max_seq_no() == 4);
}

BOOST_AUTO_TEST_CASE(a_conditional_write_needs_the_live_documents_sequence_number) {
  write({{INDEX, "a", "{}"}});
  refresh();
  const auto conditional = [](schema::WriteKind kind, std::int64_t seq_no) {
    return test_write{.kind = kind, .id = "a", .source = "{}", .if_seq_no = seq_no};
  };
  BOOST_TEST(summary(write({conditional(INDEX, 1), conditional(INDEX, 0), conditional(DELETE, 0),
                            conditional(DELETE, 1), conditional(INDEX, 2)})) ==
                 (texts{conflict, "updated 2", conflict, "deleted 3", conflict}),
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_delete_holds_off_older_versions_across_restarts_until_it_expires) {
  BOOST_TEST(summary(write({external(INDEX, 5), external(INDEX, 5),
                            external(INDEX, 5, VersionType::EXTERNAL_GTE), external(DELETE, 9)})) ==
             (texts{"created 5", conflict, "updated 5", "deleted 9"}));
  for (int restarts = 0; restarts < 2; ++restarts) {  // From the log, and then from the commit.
    restart_after_power_cut();
    now += 29s;
    BOOST_TEST(summary(write({external(INDEX, 6)})) == texts{conflict});
  }
  now += 3s;
  BOOST_TEST(summary(write({external(INDEX, 6)})) == texts{"created 6"});
}

BOOST_AUTO_TEST_CASE(a_write_is_answered_only_after_a_sync_and_one_sync_serves_all) {
  write({{INDEX, "first", "{}"}});
  int syncs = 0;
  storage.ignore_syncs([&](const std::string&) { return ++syncs < 0; });
  jobs.hold(job_kind::sync);
  int answers = 0;
  for (int i = 0; i < 5; ++i)
    submit({{INDEX, std::to_string(i), "{}"}}, [&](const auto&) { ++answers; });
  jobs.run_all();
  BOOST_TEST(answers == 0);
  jobs.release(job_kind::sync);
  jobs.run_all();
  BOOST_TEST(answers == 5);
  BOOST_TEST(syncs == 1);
}

BOOST_AUTO_TEST_CASE(async_durability_answers_first_and_syncs_when_told) {
  configure(R"({"index.translog.durability":"async"})");
  write({{INDEX, "kept", "{}"}});
  await([this](completion done) { store->sync(std::move(done)); });
  write({{INDEX, "lost", "{}"}});
  restart_after_power_cut();
  BOOST_TEST(visible_ids() == texts{"kept"});
}

BOOST_AUTO_TEST_CASE(gets_see_a_write_at_once_and_searches_only_after_a_refresh) {
  write({{INDEX, "a", "{}"}, {INDEX, "b", "{}"}});
  refresh();
  write({{DELETE, "a"}, {INDEX, "c", "{}"}});
  flush();
  force_merge({});
  write({{DELETE, "b"}, {INDEX, "d", "{}"}});
  flush();
  BOOST_TEST((!get("b") && get("d") && get("b", false) && !get("d", false)));
  BOOST_TEST(visible_ids() == (texts{"b", "c"}));
  refresh();
  BOOST_TEST(visible_ids() == (texts{"c", "d"}));
}

BOOST_AUTO_TEST_CASE(wait_for_waits_for_a_refresh_unless_too_many_do) {
  configure(R"({"index.max_refresh_listeners":2})");
  std::vector<bool> forced;
  const auto write_and_wait = [&](const std::string& id) {
    submit(
        {{INDEX, id, "{}"}},
        [&](const auto& response) { forced.push_back(response->getForcedRefresh()); },
        RefreshPolicy::WAIT_FOR);
    jobs.run_all();
  };
  write_and_wait("a");
  write_and_wait("b");
  BOOST_TEST((forced.empty() && store->has_refresh_listeners()));
  write_and_wait("c");
  BOOST_TEST(forced == (std::vector{false, false, true}));
  write_and_wait("d");
  close();
  BOOST_TEST(forced.size() == 4U);
}

BOOST_AUTO_TEST_CASE(a_batch_that_adds_many_fields_needs_one_mapping_update) {
  configure(R"({"index.mapping.total_fields.limit":41})");
  std::vector<test_write> writes;
  for (int i = 0; i < 20; ++i) {
    writes.push_back({INDEX, std::to_string(i), fmt::format(R"({{"indexed{}":1}})", i)});
    writes.push_back({UPDATE, std::to_string(i), fmt::format(R"({{"updated{}":1}})", i)});
  }
  writes.push_back({INDEX, "conflicts", R"({"updated3":"text"})"});
  writes.push_back({INDEX, "too many", R"({"x":1,"y":1})"});
  writes.push_back({INDEX, "fits", R"({"z":1})"});
  const auto response = write(writes);
  BOOST_TEST(mapping_updates == 1U);
  for (unsigned i = 0; i < 40; ++i)
    BOOST_TEST(response->getResults()[i].getSeqNo() == i);
  BOOST_TEST((!get("conflicts") && !get("too many") && get("fits")));
  BOOST_TEST(!config->fields->find("x"));
}

BOOST_AUTO_TEST_CASE(a_refused_mapping_update_fails_only_the_documents_that_need_it) {
  refuses_mapping_updates = true;
  const std::string rejected{errors::rejected.type};
  BOOST_TEST(summary(write(
                 {{INDEX, "a", R"({"x":1})"}, {INDEX, "b", "{}"}, {INDEX, "c", R"({"y":1})"}})) ==
             (texts{rejected, "created 1", rejected}));
  BOOST_TEST(mapping_updates == 1U);
}

BOOST_AUTO_TEST_CASE(replay_accepts_what_the_mapping_has_since_come_to_refuse) {
  configure("{}",
            R"({"dynamic":false,"properties":{"n":{"type":"long","ignore_malformed":true}}})");
  write({{INDEX, "a", R"({"n":"words","extra":1})"}});
  configure("{}", R"({"dynamic":"strict","properties":{"n":{"type":"long"}}})");
  write({{INDEX, "b", R"({"n":1})"}});
  restart_after_power_cut();
  BOOST_TEST(visible_ids() == (texts{"a", "b"}));
}

BOOST_AUTO_TEST_CASE(the_log_is_trimmed_when_it_outgrows_its_threshold) {
  configure(R"({"index.translog.flush_threshold_size":"4kb"})");
  for (int i = 0; i < 10; ++i)
    write(numbered(i * 10, 10, 100));
  jobs.run_all();
  BOOST_TEST(stat(shard_stat::periodic_flushes) >= 3);
  BOOST_TEST(stat(shard_stat::log_bytes) <= 4096);
  BOOST_TEST(visible_ids().empty());
}

BOOST_AUTO_TEST_CASE(a_failed_log_stops_the_shard_and_fails_those_who_wait) {
  write({{INDEX, "a", "{}"}});
  storage.fail_after(1);
  BOOST_TEST(summary(write({{INDEX, "b", "{}"}})) == texts{"i_o_exception"});
  BOOST_TEST(summary(write({{INDEX, "c", "{}"}})) == texts{"i_o_exception"});
  BOOST_CHECK_THROW((void)get("a"), error);
  BOOST_CHECK_THROW(flush(), error);
  BOOST_TEST(failures.size() == 1U);
  close();
  BOOST_TEST(budget->used() == 0U);
  open();
  BOOST_TEST(get("a").has_value());
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(memory, test_shard)

BOOST_AUTO_TEST_CASE(writes_wait_for_builds_once_the_budget_is_spent) {
  constexpr std::size_t limit = 200'000;
  budget = std::make_shared<buffer_budget>(limit);
  configure("{}", R"({"dynamic":false})");
  open();
  jobs.hold(job_kind::build);
  int answers = 0;
  for (int i = 0; i < 100; ++i)
    submit(numbered(i * 5, 5, 1000), [&](const auto&) { ++answers; });
  jobs.run_all();
  BOOST_TEST((answers > 0 && answers < 100));
  BOOST_TEST(budget->used() < limit + 20'000);
  jobs.release(job_kind::build);
  jobs.run_all();
  BOOST_TEST(answers == 100);
  BOOST_TEST(visible_ids().empty());
  refresh();
  BOOST_TEST(visible_ids().size() == 500U);
}

BOOST_AUTO_TEST_CASE(replay_keeps_to_the_budget) {
  configure("{}", R"({"dynamic":false})");
  open();
  for (int i = 0; i < 100; ++i)
    write(numbered(i * 5, 5, 1000));
  crash();
  storage.restart();
  budget = std::make_shared<buffer_budget>(100'000);
  std::size_t most_used = 0;
  after_each_job = [&] { most_used = std::max(most_used, budget->used()); };
  open();
  BOOST_TEST(most_used < 120'000U);
  BOOST_TEST(visible_ids().size() == 500U);
}

BOOST_AUTO_TEST_CASE(the_biggest_buffer_of_the_node_is_sealed_first) {
  buffer_budget shared{1000};
  texts sealed;
  buffer_budget::charge small{shared, [&] { sealed.emplace_back("small"); }};
  buffer_budget::charge big{shared, [&] { sealed.emplace_back("big"); }};
  big.raise_to(400);
  small.raise_to(100);
  BOOST_TEST(sealed.empty());
  small.raise_to(200);
  BOOST_TEST(sealed == texts{"big"});
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(merges, opened_shard)

BOOST_AUTO_TEST_CASE(a_force_merge_leaves_one_segment_and_a_flush_removes_the_others) {
  for (int i = 0; i < 4; ++i) {
    write(numbered(i * 2, 3));
    flush();
  }
  force_merge({.max_segments = 1});
  BOOST_TEST(stat(shard_stat::merges) == 1);
  BOOST_TEST(stat(shard_stat::deleted_docs) == 0);
  BOOST_TEST(storage.list("/data/shard").size() == 6U);
  flush();
  BOOST_TEST(storage.list("/data/shard") == (texts{"4.segment", "commit"}));
  BOOST_TEST(visible_ids().size() == 9U);
}

BOOST_AUTO_TEST_CASE(deletes_that_arrive_during_a_merge_are_carried_over) {
  for (int i = 0; i < 3; ++i) {
    write(numbered(i * 2, 2));
    refresh();
  }
  write({{DELETE, "0"}});
  jobs.hold(job_kind::merge);
  store->force_merge({.max_segments = 1}, [](const error* failure) { BOOST_TEST(!failure); });
  jobs.run_all();
  write({{DELETE, "2"}, {DELETE, "3"}, {DELETE, "5"}});
  refresh();
  jobs.release(job_kind::merge);
  jobs.run_all();
  BOOST_TEST(stat(shard_stat::segments) == 1);
  BOOST_TEST(visible_ids() == (texts{"1", "4"}));
}

BOOST_AUTO_TEST_CASE(a_failed_merge_leaves_the_shard_as_it_was) {
  for (int i = 0; i < 2; ++i) {
    write(numbered(i, 1));
    flush();
  }
  const texts files = storage.list("/data/shard");
  storage.fail_after(1);
  BOOST_CHECK_THROW(force_merge({.max_segments = 1}), error);
  BOOST_TEST((failures.empty() && merge_failures.size() == 1));
  BOOST_TEST(storage.list("/data/shard") == files);
  force_merge({.max_segments = 1});
  BOOST_TEST(stat(shard_stat::segments) == 1);
}

BOOST_AUTO_TEST_CASE(tiers_keep_segments_few_and_rewrite_each_byte_a_few_times) {
  const merge_policy policy;
  for (const unsigned spread : {1, 4, 14}) {
    std::mt19937 random{spread};
    std::vector<merge_candidate> segments;
    double written = 0;
    double rewritten = 0;
    for (int i = 0; i < 5000; ++i) {
      segments.push_back({std::uint64_t{32 << 20} >> (random() % spread)});
      written += static_cast<double>(segments.back().bytes);
      while (const auto range = policy.next(segments)) {
        BOOST_TEST_REQUIRE(range->end - range->begin >= 2U);
        std::uint64_t& merged = segments[range->begin].bytes;
        for (std::size_t input = range->begin + 1; input < range->end; ++input)
          merged += segments[input].bytes;
        BOOST_TEST_REQUIRE(merged <= policy.max_bytes);
        rewritten += static_cast<double>(merged);
        segments.erase(segments.begin() + static_cast<long>(range->begin) + 1,
                       segments.begin() + static_cast<long>(range->end));
      }
    }
    BOOST_TEST(rewritten / written < 6);
    BOOST_TEST(static_cast<double>(segments.size()) <
               50 + 2 * written / static_cast<double>(policy.max_bytes));
  }
}

BOOST_AUTO_TEST_CASE(deletions_are_reclaimed_above_their_allowed_share) {
  const merge_policy policy;
  constexpr std::uint64_t size = 100 << 20;
  using list = std::vector<merge_candidate>;
  BOOST_TEST(!policy.next(list{{size, 0.3}, {size}}));
  BOOST_TEST((policy.next(list{{size, 0.25}, {size, 0.3}}) == merge_range{1, 2}));
  BOOST_TEST((policy.forced(list{{size, 0.05}, {size, 0.15}}, {0, true}) ==
              std::vector<merge_range>{{1, 2}}));
  BOOST_TEST(
      (policy.forced(list{{size}, {1}, {2}, {size}}, {3}) == std::vector<merge_range>{{1, 3}}));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(an_update_merges_objects_replaces_the_rest_and_keeps_spellings) {
  const auto merged = [](std::string_view source, std::string_view changes) {
    return merge_sources(json_document{source}.root(), json_document{changes}.root());
  };
  BOOST_TEST(merged(R"({"a":1e3, "o":{"x":1,"y":[1]},"b":{"c":1}})",
                    R"({"new":9007199254740993,"o":{"y":[2]},"b":null})")
                 .json == R"({"a":1e3,"o":{"x":1,"y":[2]},"b":null,"new":9007199254740993})");
  BOOST_TEST(
      !merged(R"({"a":[{"x":1,"y":"\u0041"}],"o":{"p":1}})", R"({"a":[{"y":"A","x":1}],"o":{}})")
           .changed);
  BOOST_TEST(merged(R"({"a":1})", R"({"a":1.0})").changed);
  BOOST_TEST(merged(R"({"a":1})", R"({"a":"1"})").changed);
  BOOST_TEST(merged("{}", R"({"a":null})").changed);
}

}  // namespace
}  // namespace troupe
