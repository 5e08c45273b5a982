#include "tests/simulation/run/history.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe {
namespace {

/// Each step begins after the one before has ended.
struct story {
  write_record& write(write_fate fate, std::int64_t version = 0) {
    write_record& added = told.writes.emplace_back(write_record{.id = "a"});
    added.began = ++now;
    added.ended = ++now;
    added.fate = fate;
    added.version = version;
    added.place = {1, version};
    added.found_document = version > 1;
    return added;
  }
  write_record& acknowledge(std::int64_t version) {
    return write(write_fate::acknowledged, version);
  }
  void read(read_kind kind, std::optional<seen_document> found) {
    now += virtual_time{2};
    told.reads.push_back({kind, "a", now - virtual_time{1}, now, found});
  }
  static seen_document seen(std::size_t token, std::int64_t version) {
    return {token, version, {1, version}};
  }
  /// The kind of the first contradiction.
  [[nodiscard]] std::string verdict() const {
    const std::vector<std::string> found = told.contradictions();
    return found.empty() ? "" : found[0].substr(0, found[0].find(':'));
  }

  history told;
  virtual_time now{};
};

BOOST_FIXTURE_TEST_SUITE(histories, story)

BOOST_AUTO_TEST_CASE(a_write_in_doubt_explains_one_version_and_no_more) {
  acknowledge(1);
  write(write_fate::in_doubt);
  acknowledge(3);
  BOOST_TEST(verdict() == "");
  acknowledge(5);
  BOOST_TEST(verdict() == "extra write");
}

BOOST_AUTO_TEST_CASE(a_refused_write_explains_no_version) {
  write(write_fate::refused);
  acknowledge(2);
  BOOST_TEST(verdict() == "extra write");
}

BOOST_AUTO_TEST_CASE(a_version_that_is_given_twice_shows_a_lost_write) {
  acknowledge(1);
  acknowledge(1);
  BOOST_TEST(verdict() == "lost write");
}

BOOST_AUTO_TEST_CASE(a_condition_must_name_the_write_before) {
  acknowledge(1);
  acknowledge(2).condition = write_place{1, 1};
  BOOST_TEST(verdict() == "");
  acknowledge(3).condition = write_place{1, 1};
  BOOST_TEST(verdict() == "broken condition");
}

BOOST_AUTO_TEST_CASE(a_search_may_lag_until_a_refresh_but_a_get_may_not) {
  acknowledge(1);
  acknowledge(2);
  read(read_kind::search, seen(0, 1));
  BOOST_TEST(verdict() == "");
  told.writes[1].is_refreshed = true;
  BOOST_TEST(verdict() == "stale search");
  told.reads[0].kind = read_kind::get;
  BOOST_TEST(verdict() == "stale get");
}

BOOST_AUTO_TEST_CASE(only_a_delete_explains_a_missing_document) {
  acknowledge(1);
  write(write_fate::in_doubt);
  read(read_kind::last, std::nullopt);
  BOOST_TEST(verdict() == "lost write");
  told.writes[1].is_delete = true;
  BOOST_TEST(verdict() == "");
}

BOOST_AUTO_TEST_CASE(an_old_write_that_ends_up_over_a_newer_one_was_applied_twice) {
  acknowledge(1);
  acknowledge(2);
  read(read_kind::last, seen(0, 3));
  BOOST_TEST(verdict() == "extra write");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
