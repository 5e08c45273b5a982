#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "engine/base/date_pattern.hpp"
#include "engine/base/time_zone.hpp"

namespace troupe {
namespace {

using part = date_element::part;
using spelling = date_element::spelling;

std::int64_t value_of(part wanted, const absl::TimeZone::CivilInfo& local) {
  const absl::CivilDay day{local.cs};
  switch (wanted) {
    case part::year:
      return day.year();
    case part::week_year:
      return (start_of_week(day) + 3).year();
    case part::month:
      return day.month();
    case part::day:
      return day.day();
    case part::day_of_year:
      return absl::GetYearDay(day);
    case part::week:
      return (absl::GetYearDay(start_of_week(day) + 3) + 6) / 7;
    case part::weekday:
      return day - start_of_week(day) + 1;
    case part::half_day:
      return local.cs.hour() / 12 + 1;
    case part::hour:
      return local.cs.hour();
    case part::hour_of_half_day:
      return local.cs.hour() % 12;
    case part::minute:
      return local.cs.minute();
    case part::second:
      return local.cs.second();
    default:
      return absl::ToInt64Nanoseconds(local.subsecond);
  }
}

/// The first `most` of nine decimals, less any last zeros beyond the first `least`.
std::string spell_fraction(std::int64_t billionths, std::size_t least, std::size_t most) {
  std::string digits = fmt::format("{:09}", billionths).substr(0, most);
  digits.resize(std::max(digits.find_last_not_of('0') + 1, least));
  return digits;
}

std::string spell_value(const date_element& element, std::int64_t value, const date_names& names) {
  switch (element.style) {
    case spelling::short_name:
    case spelling::long_name:
      return names_of(element, names)[static_cast<std::size_t>(value - 1)];
    case spelling::fraction:
      return spell_fraction(value, element.min_digits, element.max_digits);
    case spelling::two_digit_year:
      return fmt::format("{:02}", std::abs(value) % 100);
    case spelling::clock_hour:
      if (value == 0)
        value = element.holds == part::hour ? 24 : 12;
      break;
    default:
      break;
  }
  const std::string_view plus = element.min_digits == 4 && value > 9999 ? "+" : "";
  return fmt::format("{}{:0{}}", value < 0 ? "-" : plus, std::abs(value), element.min_digits);
}

std::string spell_zone(const date_element& element, absl::TimeZone zone, int offset) {
  const bool wants_name = element.style == spelling::zone_name;
  if (wants_name && zone != absl::FixedTimeZone(offset))
    return zone.name();
  if (offset == 0 && (wants_name || element.character == 'Z'))
    return "Z";
  const int minutes = std::abs(offset) / 60;
  std::string text = fmt::format("{}{:02}", offset < 0 ? '-' : '+', minutes / 60);
  if (wants_name || element.style == spelling::colon_offset)
    text += ':';
  if (element.style != spelling::short_offset || minutes % 60 != 0)
    text += fmt::format("{:02}", minutes % 60);
  return text;
}

std::string spell_epoch(precise_instant instant, std::int64_t unit) {
  const __int128_t nanos = __int128_t{instant.millis} * nanos_per_milli + instant.nanos;
  const __int128_t size = nanos < 0 ? -nanos : nanos;
  const std::int64_t nanos_per_unit = unit * nanos_per_milli;
  const auto billionths = static_cast<std::int64_t>(size % nanos_per_unit) * (1000 / unit);
  return fmt::format("{}{}{}{}", nanos < 0 ? "-" : "",
                     static_cast<std::uint64_t>(size / nanos_per_unit), billionths == 0 ? "" : ".",
                     spell_fraction(billionths, 0, 9));
}

}  // namespace

std::string date_pattern::print(precise_instant instant, absl::TimeZone zone) const {
  if (epoch_unit_ != 0)
    return spell_epoch(instant, epoch_unit_);
  const absl::TimeZone::CivilInfo local =
      zone.At(absl::FromUnixMillis(instant.millis) + absl::Nanoseconds(instant.nanos));
  std::string text;
  for (const date_element& element : printed_) {
    if (element.holds == part::literal)
      text += element.character;
    else if (element.holds == part::zone)
      text += spell_zone(element, zone, local.offset);
    else if (element.holds != part::section)
      text += spell_value(element, value_of(element.holds, local), names_);
  }
  return text;
}

}  // namespace troupe
