#include <boost/test/unit_test.hpp>
#include <map>

#include "actors/cluster/local_store.hpp"
#include "actors/cluster/metadata_records.hpp"
#include "actors/cluster/store_standing.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {
namespace {

using values = std::map<std::string, std::string>;

store_contents entries_of(const values& pairs) {
  store_contents entries;
  for (const auto& [key, value] : pairs)
    entries[key] = {key, value, 1};
  return entries;
}

values values_in(disk& storage) {
  const metadata_folder folder{storage, "/metadata"};
  values found;
  for (const auto& [key, entry] : folder.contents())
    found[key] = entry.value;
  return found;
}

BOOST_AUTO_TEST_SUITE(the_metadata_folder)

BOOST_AUTO_TEST_CASE(keeps_each_acknowledged_write_and_splits_none_whenever_the_power_is_cut) {
  // The large value has the write after it replace all the files.
  const std::string large(300'000, 'x');
  const std::vector<values> updates{
      {{"a", "1"}}, {{"a", "2"}, {"b", large}, {"c", "2"}}, {{"b", ""}}, {{"a", ""}, {"c", "3"}}};
  const std::vector<values> states{
      {}, {{"a", "1"}}, updates[1], {{"a", "2"}, {"c", "2"}}, {{"c", "3"}}};
  std::size_t acknowledged = 0;
  for (std::uint64_t cut = 0; acknowledged < updates.size(); ++cut) {
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      fake_disk storage;
      storage.cut_power_after(cut);
      acknowledged = 0;
      std::ignore = attempt([&] {
        metadata_folder folder{storage, "/metadata"};
        for (; acknowledged < updates.size(); ++acknowledged)
          folder.write(entries_of(updates[acknowledged]));
      });
      seed == 0 ? storage.restart() : storage.restart(seed);
      const values found = values_in(storage);
      BOOST_REQUIRE_MESSAGE(found == states[acknowledged] ||
                                found == states[std::min(acknowledged + 1, updates.size())],
                            "cut after " << cut << ", seed " << seed);
    }
  }
}

BOOST_AUTO_TEST_CASE(does_not_bring_back_a_failed_write_after_a_later_one) {
  for (std::uint64_t failing_call = 0;; ++failing_call) {
    fake_disk storage;
    metadata_folder folder{storage, "/metadata"};
    storage.fail_after(failing_call);
    if (attempt([&] { folder.write(entries_of({{"a", "1"}, {"b", "1"}})); }).ok())
      break;
    folder.write(entries_of({{"c", "1"}}));
    storage.restart();
    BOOST_REQUIRE((values_in(storage) == values{{"c", "1"}}));
  }
}

BOOST_AUTO_TEST_CASE(stays_small_and_notices_a_missing_file) {
  fake_disk storage;
  for (int run = 0; run < 10; ++run) {
    metadata_folder folder{storage, "/metadata"};
    for (int i = 0; i < 50; ++i)
      folder.write(entries_of({{"a", std::to_string(run * 50 + i)}}));
    BOOST_TEST(storage.list("/metadata").size() < 80U);
  }
  BOOST_TEST((values_in(storage) == values{{"a", "499"}}));
  storage.remove("/metadata/498");
  BOOST_TEST(attempt([&] { values_in(storage); }).failure().is(errors::corrupt_index));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(the_local_store_checks_conditions_and_keeps_only_what_must_last) {
  fake_disk storage;
  manual_executor jobs{3};
  const auto store =
      make_local_store(jobs, std::make_shared<metadata_folder>(storage, "/metadata"));
  std::vector<bool> made;
  const auto note = [&](outcome<std::optional<std::uint64_t>> result) {
    made.push_back(result.value().has_value());
  };
  store->commit({{{"index-a", 0}}, {{"index-a", "1"}, {"shard-a-0", "1"}}}, note);
  store->commit({{{"cluster", 0}, {"shard-a-0", 0}}, {{"cluster", "2"}}}, note);
  store->commit({{{"shard-a-0", 1}}, {{"index-b", "3"}}}, note);
  jobs.run_all();
  BOOST_TEST((made == std::vector{true, false, true}));
  BOOST_TEST((values_in(storage) == values{{"index-a", "1"}, {"index-b", "3"}}));
}

BOOST_AUTO_TEST_CASE(a_placement_is_stored_with_all_its_fields) {
  const shard_placement placement{
      7, "a", {1, 2}, "b", 9, {{"a", 3, copy_state::absent, {4, 5}, true, "full", 6}, {"b", 8}}};
  BOOST_TEST((decode_placement(encode_placement(placement)) == placement));
  const std::string key = keys::shard("a-1-", 20);
  BOOST_TEST(keys::parse_shard(key).uuid == "a-1-");
  BOOST_TEST(keys::parse_shard(key).number == 20U);
}

BOOST_AUTO_TEST_CASE(a_node_follows_only_a_store_that_continues_its_own_copy) {
  const auto cluster = [](const std::string& uuid, std::uint64_t epoch, std::uint64_t rebuilt_from,
                          std::uint64_t index_revision, std::uint64_t revision) {
    cluster_globals globals;
    globals.cluster_uuid = uuid;
    globals.epoch = epoch;
    store_contents contents;
    apply_entry(contents, {keys::cluster, encode_globals(globals), 2});
    apply_entry(contents, {keys::founding, encode_founding(rebuilt_from), 2});
    apply_entry(contents, {"index-a", "a", index_revision});
    apply_entry(contents, {keys::revision, "x", revision});
    return contents;
  };
  const store_contents own = cluster("ours", 0, 0, 8, 10);
  const auto is = [&](store_standing expected, const store_contents& offered) {
    return judge_store(own, offered, "troupe").standing == expected;
  };
  using enum store_standing;
  BOOST_TEST(is(following, own));
  BOOST_TEST(is(following, cluster("ours", 0, 0, 11, 12)));
  BOOST_TEST(is(empty, {}));
  BOOST_TEST(is(foreign, cluster("theirs", 0, 0, 8, 10)));
  BOOST_TEST(is(older, cluster("ours", 0, 0, 8, 9)));
  BOOST_TEST(is(older, cluster("ours", 0, 0, 5, 20)),
             "restored from a backup, and then written to");
  BOOST_TEST(is(following, cluster("ours", 1, 10, 2, 2)));
  BOOST_TEST(is(older, cluster("ours", 1, 9, 2, 2)), "rebuilt from an older copy");
  BOOST_TEST((judge_store(cluster("ours", 1, 10, 2, 2), own, "troupe").standing == older));
}

}  // namespace
}  // namespace troupe
