#include "engine/storage/write_log.hpp"

#include <boost/test/unit_test.hpp>
#include <string>
#include <vector>

#include "engine/storage/commit_point.hpp"
#include "tests/support/fake_disk.hpp"

namespace troupe {
namespace {

using texts = std::vector<std::string>;

void append(write_log& log, std::string_view text) {
  log.append(text.size() + 64, [&](schema::LogRecord::Builder record) {
    record.initMapping().setJson(as_data(text));
  });
}

texts read_all(disk& storage, std::uint64_t first_generation = 0) {
  texts found;
  log_reader log{storage, "/", first_generation};
  while (const auto record = log.next())
    found.emplace_back(as_view((*record)->getMapping().getJson()));
  return found;
}

auto names_damage_in(std::string name) {
  return [name = std::move(name)](const error& failure) {
    return failure.is(errors::corrupt_index) && failure.reason().find(name) != std::string::npos;
  };
}

BOOST_AUTO_TEST_SUITE(write_ahead_log)

BOOST_AUTO_TEST_CASE(records_come_back_in_order_from_any_generation) {
  fake_disk storage;
  write_log log{storage, "/", 0};
  BOOST_TEST(log.roll() == 0U);
  append(log, "a");
  append(log, "b");
  BOOST_TEST(log.roll() == 1U);
  append(log, "c");
  log.sync();
  storage.restart();
  BOOST_TEST(read_all(storage) == (texts{"a", "b", "c"}));
  BOOST_TEST(read_all(storage, 1) == texts{"c"});
  BOOST_TEST(read_all(storage, 2).empty());
}

BOOST_AUTO_TEST_CASE(a_power_cut_leaves_what_was_synced_and_at_most_a_prefix_of_the_rest) {
  const texts all{"a", std::string(300, 'b'), "c", std::string(500, 'd'), "e"};
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    fake_disk storage;
    write_log log{storage, "/", 0};
    const std::size_t synced = seed % 3;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i == synced)
        log.sync();
      append(log, all[i]);
    }
    storage.restart(seed);
    const texts found = read_all(storage);
    BOOST_TEST(found.size() >= synced);
    BOOST_TEST(std::equal(found.begin(), found.end(), all.begin()));
  }
}

BOOST_AUTO_TEST_CASE(damage_to_any_synced_byte_names_the_file) {
  fake_disk storage;
  write_log log{storage, "/", 0};
  append(log, "first");
  log.sync();
  append(log, "last");
  const std::size_t synced = log.size();
  log.sync();
  const std::string whole = storage.contents("/0.log");
  for (std::size_t i = 0; i < synced; ++i) {
    std::string changed = whole;
    changed[i] ^= 4;
    storage.overwrite("/0.log", changed);
    BOOST_CHECK_EXCEPTION(read_all(storage), error, names_damage_in("0.log"));
  }
}

BOOST_AUTO_TEST_CASE(an_older_generation_may_be_neither_torn_nor_missing) {
  fake_disk storage;
  write_log log{storage, "/", 0};
  append(log, "a");
  log.roll();
  append(log, "b");
  storage.overwrite("/0.log", storage.contents("/0.log").substr(0, 100));
  BOOST_CHECK_EXCEPTION(read_all(storage), error, names_damage_in("0.log"));
  storage.remove("/0.log");
  BOOST_CHECK_EXCEPTION(read_all(storage), error, names_damage_in("0.log"));
}

BOOST_AUTO_TEST_CASE(a_failed_sync_is_never_tried_again) {
  fake_disk storage;
  write_log log{storage, "/", 0};
  append(log, "a");
  storage.fail_after(0);
  BOOST_CHECK_THROW(log.sync(), error);
  const std::uint64_t calls = storage.calls();
  BOOST_CHECK_THROW(log.sync(), error);
  BOOST_CHECK_THROW(append(log, "b"), error);
  BOOST_CHECK_THROW(log.roll(), error);
  BOOST_TEST(storage.calls() == calls);
}

BOOST_AUTO_TEST_CASE(opening_a_commit_removes_what_it_does_not_need) {
  fake_disk storage;
  BOOST_TEST(open_commit(storage, "/shard")->getMaxSeqNo() == -1);
  BOOST_TEST(storage.list("/shard") == texts{"commit"});

  message_builder<schema::CommitPoint> commit;
  commit->setLogGeneration(2);
  commit->setFirstKeptGeneration(2);
  commit->initSegments(1)[0].setName("4.segment");
  write_commit(storage, "/shard", commit->asReader());
  for (const std::string& name : texts{"1.log", "2.log", "3.segment", "4.segment", "commit.tmp"})
    storage.create("/shard/" + name)->append("bytes");
  BOOST_TEST(open_commit(storage, "/shard")->getLogGeneration() == 2U);
  BOOST_TEST(storage.list("/shard") == (texts{"2.log", "4.segment", "commit"}));

  storage.remove("/shard/commit");
  BOOST_CHECK_EXCEPTION((void)open_commit(storage, "/shard"), error,
                        names_damage_in("/shard/commit"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
