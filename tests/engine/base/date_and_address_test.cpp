#include <boost/test/unit_test.hpp>
#include <random>
#include <string>

#include "engine/base/date_math.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/time_zone.hpp"

namespace troupe {
namespace {

std::string read(std::string_view format, std::string_view text, bool round_up = false) {
  const auto instant = date_format{format}.try_parse(text, {.round_up = round_up});
  return instant ? date_format::standard().print(*instant) : "none";
}

std::string math(std::string_view text, bool round_up = false, std::string_view zone = "Z") {
  const date_format& format = date_format::standard();
  const std::int64_t now = format.parse("2024-03-31T12:34:56.789Z");
  return format.print(parse_date_math(text, format, now, {parse_time_zone(zone), round_up}));
}

BOOST_AUTO_TEST_SUITE(dates)

BOOST_AUTO_TEST_CASE(the_default_format_reads_iso_dates_and_milliseconds) {
  constexpr auto format = date_format::default_name;
  BOOST_TEST(read(format, "2024") == "2024-01-01T00:00:00.000Z");
  BOOST_TEST(read(format, "2024-02-29T10:11:12,123456789+01:30") == "2024-02-29T08:41:12.123Z");
  BOOST_TEST(read(format, "2024-07-01T10:00Europe/Paris") == "2024-07-01T08:00:00.000Z");
  BOOST_TEST(read(format, "1700000000000") == "2023-11-14T22:13:20.000Z");
  BOOST_TEST(read(format, "-1.5") == "1969-12-31T23:59:59.998Z");
  for (const auto* text : {"2023-02-29", "2024-1-1", "2024-01-01T24:00", "2024-01-01 10:00", "x"})
    BOOST_TEST(read(format, text) == "none");
}

BOOST_AUTO_TEST_CASE(rounding_up_fills_in_the_time_but_not_the_day) {
  BOOST_TEST(read("date_optional_time", "2024-2", true) == "2024-02-01T23:59:59.999Z");
  BOOST_TEST(read("epoch_second", "60", true) == "1970-01-01T00:01:00.999Z");
}

BOOST_AUTO_TEST_CASE(java_patterns_are_understood) {
  BOOST_TEST(read("dd/MMM/yyyy:HH:mm:ss Z", "10/Oct/2000:13:55:36 -0700") ==
             "2000-10-10T20:55:36.000Z");
  BOOST_TEST(read("EEEE, MMMM d ''yy h:mm a", "Monday, May 6 '24 12:05 AM") ==
             "2024-05-06T00:05:00.000Z");
  BOOST_TEST(read("yyyy||dMMyyyy", "1022024") == "2024-02-01T00:00:00.000Z");
  BOOST_TEST(read("week_date", "2020-W53-5") == "2021-01-01T00:00:00.000Z");
  for (const auto* format : {"", "foo", "yyyy||", "yyyy'", "yyyy]", "ddd"})
    BOOST_CHECK_THROW(date_format{format}, error);
}

BOOST_AUTO_TEST_CASE(a_full_format_reads_what_it_prints) {
  const absl::TimeZone zone = parse_time_zone("-03:30");
  for (const auto* name :
       {"strict_date_optional_time", "basic_date_time", "ordinal_date_time", "week_date_time",
        "epoch_second", "epoch_millis", "EEE MMM d uuuu hh:mm:ss.SSSSSS a VV"}) {
    const date_format format{name};
    for (unsigned seed = 0; seed < 300; ++seed) {
      std::mt19937_64 random{seed};
      const auto instant = static_cast<std::int64_t>(random() >> 20) - (std::int64_t{1} << 43);
      BOOST_TEST_REQUIRE(format.parse(format.print(instant, zone)) == instant, name << seed);
    }
  }
}

BOOST_AUTO_TEST_CASE(date_math_follows_the_calendar) {
  BOOST_TEST(math("now-1M") == "2024-02-29T12:34:56.789Z");
  BOOST_TEST(math("now/w") == "2024-03-25T00:00:00.000Z");
  BOOST_TEST(math("2024-01-31||+1y+2h/M", true) == "2025-01-31T23:59:59.999Z");
  BOOST_TEST(math("now/d", false, "Europe/Paris") == "2024-03-30T23:00:00.000Z");
  BOOST_TEST(math("now/d", true, "Europe/Paris") == "2024-03-31T21:59:59.999Z");
  BOOST_TEST(math("2024-01-01", false, "+1") == "2023-12-31T23:00:00.000Z");
  for (const auto* text : {"now+", "now+1", "now+1x", "now*1d", "now/2d", "||+1d", "soon"})
    BOOST_CHECK_THROW(math(text), error);
  for (const auto* zone : {"Mars/Olympus", "../UTC", "+19:00", ""})
    BOOST_CHECK_THROW(math("now", false, zone), error);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(addresses)

BOOST_AUTO_TEST_CASE(addresses_print_in_their_shortest_form) {
  BOOST_TEST(ip_address::parse("::ffff:10.0.0.1").text() == "10.0.0.1");
  BOOST_TEST(ip_address::parse("2001:DB8:0:0:0:0:0:1%eth0").text() == "2001:db8::1");
  BOOST_TEST(ip_address::parse("::1:0").text() == "::1:0");
  for (const auto* text : {"", "1", "1.2.3.256", "01.2.3.4", "1::2::3", "host"})
    BOOST_TEST(!ip_address::try_parse(text));
}

BOOST_AUTO_TEST_CASE(a_block_spans_its_host_bits) {
  BOOST_TEST(parse_cidr("10.1.2.3/15").first.text() == "10.0.0.0");
  BOOST_TEST(parse_cidr("10.1.2.3/15").last.text() == "10.1.255.255");
  BOOST_TEST(parse_cidr("2001:db8::/112").last.text() == "2001:db8::ffff");
  for (const auto* text : {"10.0.0.0/33", "10.0.0.0/", "::/129", "/8"})
    BOOST_CHECK_THROW(static_cast<void>(parse_cidr(text)), error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
