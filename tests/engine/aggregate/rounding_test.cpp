#include "engine/aggregate/histograms/rounding.hpp"

#include <boost/test/unit_test.hpp>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "engine/aggregate/histograms/scale.hpp"
#include "engine/base/date_math.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/time_zone.hpp"

namespace troupe::aggregate {
namespace {

date_rounding rounding_from(std::string_view options, std::string_view zone) {
  const json_document document{options};
  date_interval interval;
  for (const json_value& option : document.root())
    BOOST_REQUIRE(interval.read(option));
  return interval.rounding(parse_time_zone(zone));
}

std::int64_t millis_from(std::string_view date) {
  return parse_date_math(date, date_format::standard(), 0);
}

BOOST_AUTO_TEST_SUITE(date_roundings)

BOOST_AUTO_TEST_CASE(buckets_follow_the_clocks_of_the_zone) {
  struct example {
    std::string_view options, zone, time, start, end;
  };
  const std::vector<example> examples{
      {R"({"calendar_interval":"day"})", "Europe/Madrid", "2022-10-30T12:00Z",
       "2022-10-30T00:00+02:00", "2022-10-31T00:00+01:00"},
      {R"({"calendar_interval":"day","offset":"+6h"})", "Europe/Madrid", "2022-03-27T06:30+02:00",
       "2022-03-27T06:00+02:00", "2022-03-28T06:00+02:00"},
      {R"({"calendar_interval":"day"})", "America/Santiago", "2024-09-08T12:00Z",
       "2024-09-08T01:00-03:00", "2024-09-09T00:00-03:00"},
      {R"({"calendar_interval":"hour"})", "Europe/Madrid", "2022-10-30T02:30+02:00",
       "2022-10-30T02:00+02:00", "2022-10-30T02:00+01:00"},
      {R"({"fixed_interval":"2h"})", "Europe/Madrid", "2022-03-27T03:30+02:00",
       "2022-03-27T03:00+02:00", "2022-03-27T04:00+02:00"},
      {R"({"calendar_interval":"week"})", "UTC", "1969-12-28", "1969-12-22", "1969-12-29"},
      {R"({"calendar_interval":"1q","offset":"-1d"})", "UTC", "2024-12-31", "2024-12-31",
       "2025-03-31"},
  };
  for (const auto& [options, zone, time, start, end] : examples) {
    const date_rounding rounding = rounding_from(options, zone);
    BOOST_TEST(rounding.round(millis_from(time)) == millis_from(start), options << time);
    BOOST_TEST(rounding.next(millis_from(time)) == millis_from(end), options << time);
  }
}

BOOST_AUTO_TEST_CASE(buckets_leave_no_gap_and_the_scale_remembers_them_rightly) {
  const value_kind dates{.family = value_family::date, .type = field_type::date};
  const value_printer printer{value_request{}, dates};
  std::seed_seq seed{1};
  std::mt19937_64 random{seed};
  for (const char* zone : {"UTC", "Australia/Lord_Howe", "Pacific/Apia", "America/St_Johns"}) {
    for (const char* options :
         {R"({"calendar_interval":"day"})", R"({"calendar_interval":"1M","offset":"-90m"})",
          R"({"calendar_interval":"hour"})", R"({"fixed_interval":"150m"})",
          R"({"fixed_interval":"1d","offset":"2h"})", R"({"fixed_interval":"200d"})"}) {
      const date_rounding rounding = rounding_from(options, zone);
      const auto scale = make_date_scale(rounding, {}, printer, 0);
      const std::int64_t last = millis_from("2012-01-10");
      for (std::int64_t start = rounding.round(millis_from("2011-09-20")); start < last;) {
        const std::int64_t end = rounding.next(start);
        BOOST_REQUIRE(end > start);
        const std::int64_t inside = std::uniform_int_distribution{start, end - 1}(random);
        for (const std::int64_t time : {start, inside, end - 1}) {
          if (rounding.round(time) != start || scale->step_of(dates, time) != start)
            BOOST_FAIL(zone << options << time);
        }
        start = end;
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(the_ends_of_time_do_not_overflow) {
  for (const char* options : {R"({"calendar_interval":"year"})", R"({"fixed_interval":"7h"})"}) {
    const date_rounding rounding = rounding_from(options, "Europe/Madrid");
    for (const std::int64_t time :
         {std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max()}) {
      BOOST_TEST(rounding.round(time) < rounding.next(time));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_very_long_interval_is_kept_whole_or_refused) {
  BOOST_TEST(rounding_from(R"({"interval":4000000000000})", "UTC").next(0) == 4'000'000'000'000);
  BOOST_CHECK_THROW(rounding_from(R"({"interval":10000000000000})", "UTC"), error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::aggregate
