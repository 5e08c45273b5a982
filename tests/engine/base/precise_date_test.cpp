#include <boost/test/unit_test.hpp>
#include <limits>
#include <random>
#include <string>
#include <utility>

#include "engine/base/date_math.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

BOOST_AUTO_TEST_SUITE(precise_dates)

BOOST_AUTO_TEST_CASE(each_format_prints_the_decimals_that_it_has_room_for) {
  const std::int64_t instant = date_format::standard().parse_nanos("2018-10-29T12:12:12.12345Z");
  for (const auto& [format, printed] : {
           std::pair{"strict_date_optional_time", "2018-10-29T12:12:12.123Z"},
           {"strict_date_optional_time_nanos", "2018-10-29T12:12:12.12345Z"},
           {"ss.SSSSSSSSS", "12.123450000"},
           {"epoch_millis", "1540815132123.45"},
           {"epoch_second", "1540815132.12345"},
       })
    BOOST_TEST(date_format{format}.print_nanos(instant) == printed);
}

BOOST_AUTO_TEST_CASE(nanoseconds_read_back_from_what_was_printed) {
  for (const char* name : {"strict_date_optional_time_nanos", "epoch_millis", "epoch_second"}) {
    const date_format format{name};
    for (unsigned seed = 0; seed < 300; ++seed) {
      const auto instant = static_cast<std::int64_t>(std::mt19937_64{seed}() >> (1 + seed % 60));
      BOOST_TEST_REQUIRE(format.parse_nanos(format.print_nanos(instant)) == instant, seed);
    }
  }
}

BOOST_AUTO_TEST_CASE(nanoseconds_span_the_years_from_1970_to_2262) {
  const date_format& format = date_format::standard();
  BOOST_TEST(format.parse_nanos("2262-04-11T23:47:16.854775807") ==
             std::numeric_limits<std::int64_t>::max());
  for (const char* text : {"1969-12-31T23:59:59.999999999", "2262-04-11T23:47:16.854775808"})
    BOOST_CHECK_THROW(static_cast<void>(format.parse_nanos(text)), error);
}

BOOST_AUTO_TEST_CASE(date_math_keeps_nanoseconds_until_it_rounds) {
  const auto nanos = [](const char* text) {
    return parse_precise_date_math(text, date_format::standard(), 0).in_nanos().value();
  };
  BOOST_TEST(nanos("1970-01-01T00:00:00.000000007||+1s") == 1'000'000'007);
  BOOST_TEST(nanos("1970-01-01T00:00:01.000000007||/s") == 1'000'000'000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
