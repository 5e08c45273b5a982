#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/engine/store/test_shard.hpp"

namespace troupe {
namespace {

using boost::test_tools::per_element;
using outcome = schema::WriteOutcome;

/// One copy of a replicated shard. The test carries its entries.
struct test_copy : test_shard {
  explicit test_copy(std::int64_t term) {
    on_logged = [this](log_entry entry) { logged.push_back(std::move(entry)); };
    configure("{}", R"({"properties":{"n":{"type":"long"}}})");
    lead(term);
    open();
  }

  void lead(std::int64_t term) {
    config = std::make_shared<shard_config>(config->index_settings, config->fields, term,
                                            config->mapping_version);
    if (store)
      store->configure(config);
  }

  void apply(std::vector<log_entry> entries) {
    await([&](completion done) { store->apply(std::move(entries), std::move(done)); });
  }

  void put(const std::string& id, int number) {
    write({{INDEX, id, fmt::format(R"({{"n":{}}})", number)}});
  }

  [[nodiscard]] std::vector<log_entry> read_after(std::int64_t seq_no) const {
    std::vector<log_entry> entries;
    entry_reader reader = store->entries_after(seq_no);
    while (std::optional<log_entry> entry = reader.next())
      entries.push_back(std::move(*entry));
    return entries;
  }

  [[nodiscard]] document_map contents() {
    refresh();
    return visible();
  }

  [[nodiscard]] long log_files() {
    return std::ranges::count_if(storage.list("/data/shard"),
                                 [](const std::string& name) { return name.ends_with(".log"); });
  }

  std::vector<log_entry> logged;
};

std::vector<std::string> results_of(const message<schema::WriteResponse>& response) {
  std::vector<std::string> lines;
  for (const auto result : response->getResults())
    lines.push_back(fmt::format("{} v{} #{} {}", static_cast<int>(result.getOutcome()),
                                result.getVersion(), result.getSeqNo(),
                                as_view(result.getFailure().getType())));
  return lines;
}

BOOST_AUTO_TEST_SUITE(replication)

BOOST_AUTO_TEST_CASE(two_logs_share_exactly_the_writes_before_they_part) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random{seed};
    // The term of each write, on each of three copies.
    std::vector<std::vector<std::int64_t>> logs(3);
    for (std::int64_t term = 1; term < 6; ++term) {
      auto& primary = logs[random() % 3];
      primary.insert(primary.end(), random() % 4, term);
      const std::vector<std::int64_t> sent{primary.begin(),
                                           primary.begin() + random() % (primary.size() + 1)};
      logs[random() % 3] = sent;
    }
    const auto position_of = [](const std::vector<std::int64_t>& log) {
      log_position position;
      for (const std::int64_t term : log)
        position.advance(term, position.max_seq_no + 1);
      return position;
    };
    const auto shared = std::ranges::mismatch(logs[0], logs[1]).in1 - logs[0].begin();
    BOOST_TEST_REQUIRE(position_of(logs[0]).last_shared_with(position_of(logs[1])) == shared - 1,
                       "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(a_replica_has_what_its_primary_has_after_a_power_cut) {
  test_copy primary{1};
  test_copy replica{0};
  primary.write({{INDEX, "a", R"({"n":1})"}, {INDEX, "b", R"({"n":2})"}});
  primary.write({{UPDATE, "a", R"({"n":3})"}, {DELETE, "b"}});
  replica.apply(primary.logged);
  replica.crash();
  replica.storage.restart();
  replica.open();
  BOOST_TEST((replica.contents() == document_map{{"a", R"({"n":3})"}}));
}

BOOST_AUTO_TEST_CASE(a_replica_takes_on_a_mapping_that_its_metadata_has_not_brought) {
  test_copy primary{1};
  test_copy replica{0};
  primary.config = std::make_shared<shard_config>(
      settings{}, primary.config->fields->merge(R"({"properties":{"t":{"type":"text"}}})"), 1, 2);
  primary.store->configure(primary.config);
  primary.write({{INDEX, "a", R"({"t":"x"})"}});
  replica.apply(primary.logged);
  replica.lead(2);  // With the old mapping.
  BOOST_TEST(replica.store->snapshot().fields->find("t") != nullptr);
}

BOOST_AUTO_TEST_CASE(a_commit_waits_for_the_global_checkpoint) {
  test_copy primary{1};
  primary.put("a", 1);
  bool is_flushed = false;
  primary.store->flush([&](const error* failure) { is_flushed = failure == nullptr; });
  primary.jobs.run_all();
  BOOST_TEST(!is_flushed);
  primary.store->set_checkpoint(0, {});
  primary.jobs.run_all();
  BOOST_TEST(is_flushed);
}

BOOST_AUTO_TEST_CASE(a_deposed_primary_drops_what_only_it_has_and_never_sends_that_on) {
  test_copy old{1};
  test_copy promoted{0};
  old.put("a", 1);
  promoted.apply(old.logged);
  old.put("a", 2);
  old.put("lost", 2);
  old.close();
  promoted.lead(2);
  promoted.put("b", 3);

  const copy_position found = inspect_shard(old.storage, "/data/shard");
  BOOST_TEST(found.log.max_seq_no == 2);
  BOOST_TEST(found.committed_seq_no == -1);
  old.lead(0);
  old.open(0);
  old.apply(promoted.logged);
  BOOST_TEST((old.contents() == promoted.contents()));

  test_copy third{0};
  third.apply(old.read_after(-1));
  BOOST_TEST((third.contents() == promoted.contents()));
}

BOOST_AUTO_TEST_CASE(the_log_outlasts_commits_and_restarts_until_no_copy_needs_it) {
  test_copy primary{1};
  for (int number = 0; number < 4; ++number) {
    primary.put(std::to_string(number), number);
    primary.store->set_checkpoint(number, {.wanted_after = 1});
    primary.flush();
  }
  primary.close();
  primary.open();
  BOOST_TEST(primary.store->kept_after_seq_no() == 1);
  BOOST_TEST(primary.read_after(1).size() == 2U);
  BOOST_TEST(primary.log_files() == 2);
  primary.store->set_checkpoint(3, {.wanted_after = 3});
  primary.jobs.run_all();
  BOOST_TEST(primary.log_files() == 0);
}

BOOST_AUTO_TEST_CASE(an_image_and_the_log_after_it_make_an_equal_copy) {
  test_copy primary{1};
  for (int number = 0; number < 9; ++number) {
    primary.put(std::to_string(number % 6), number);
    if (number % 4 == 3)
      primary.refresh();
  }
  const shard_image image = primary.store->image();
  test_copy replica{0};
  replica.close();
  image_writer writer{replica.storage, "/data/shard"};
  std::uint64_t number = 0;
  for (const live_segment& each : image.documents->segments())
    writer.append(number++, 0, each.data().file_bytes(), true);
  writer.commit(*image.commit);
  replica.storage.restart();
  replica.open();
  BOOST_TEST(replica.store->max_seq_no() == 7);
  replica.apply(primary.read_after(7));
  BOOST_TEST((replica.contents() == primary.contents()));
}

BOOST_AUTO_TEST_CASE(a_retry_gets_the_results_that_a_promoted_replica_logged_and_does_the_rest) {
  const std::vector<test_write> writes{
      {UPDATE, "a", R"({"n":9})"}, {CREATE, "a", R"({"n":1})"}, {CREATE, "b", R"({"n":1})"}};
  test_copy old{1};
  old.header = {.request_id = 7, .stamp = 100};
  const auto first = old.write({writes[0], writes[1]});
  test_copy promoted{0};
  promoted.apply(old.logged);
  promoted.lead(2);
  promoted.put("a", 5);

  promoted.header = {.request_id = 7, .stamp = 100, .is_retry = true};
  const auto second = promoted.write(writes);
  std::vector<std::string> repeated = results_of(second);
  repeated.pop_back();
  BOOST_TEST(repeated == results_of(first), per_element());
  BOOST_TEST((second->getResults()[2].getOutcome() == outcome::CREATED));
  promoted.store->set_checkpoint(promoted.store->max_seq_no(), {});
  promoted.close();  // Only its commit is left to remember by.
  promoted.open();
  BOOST_TEST(results_of(promoted.write(writes)) == results_of(second), per_element());
  BOOST_TEST(promoted.get("a").value() == R"({"n":5})");
}

BOOST_AUTO_TEST_CASE(a_retry_that_comes_after_its_request_was_forgotten_is_refused) {
  test_copy primary{1};
  primary.header = {.request_id = 7, .stamp = 100};
  primary.put("a", 1);
  primary.now += std::chrono::hours{1};
  primary.header = {.request_id = 8, .stamp = 200};
  primary.put("a", 2);
  primary.header = {.request_id = 7, .stamp = 100, .is_retry = true};
  const auto late = primary.write({{INDEX, "a", R"({"n":1})"}});
  BOOST_TEST(as_view(late->getResults()[0].getFailure().getType()) ==
             "write_outcome_unknown_exception");
  BOOST_TEST(primary.get("a").value() == R"({"n":2})");
}

BOOST_AUTO_TEST_CASE(a_write_that_was_waiting_when_its_primary_stepped_down_is_not_applied) {
  test_copy primary{1};
  message<schema::WriteResponse> response;
  primary.submit({{INDEX, "a", R"({"n":1})"}}, [&](auto answer) { response = answer; });
  primary.lead(0);
  primary.jobs.run_all();
  BOOST_TEST(as_view(response->getResults()[0].getFailure().getType()) == errors::not_primary.type);
  BOOST_TEST(primary.store->max_seq_no() == -1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
