#include <fmt/core.h>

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
      return absl::ToInt64Milliseconds(local.subsecond);
  }
}

std::string spell_value(const date_element& element, std::int64_t value) {
  switch (element.style) {
    case spelling::short_name:
    case spelling::long_name: {
      const std::string_view name = names_of(element.holds)[static_cast<std::size_t>(value - 1)];
      return std::string{element.style == spelling::short_name ? name.substr(0, 3) : name};
    }
    case spelling::fraction:
      return fmt::format("{:03}000000", value).substr(0, element.min_digits);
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

std::string spell_epoch(std::int64_t instant, std::int64_t unit) {
  if (instant % unit == 0)
    return std::to_string(instant / unit);
  std::string text = fmt::format("{}{}.{:03}", instant < 0 ? "-" : "", std::abs(instant / unit),
                                 std::abs(instant % unit));
  text.erase(text.find_last_not_of('0') + 1);
  return text;
}

}  // namespace

std::string date_pattern::print(std::int64_t instant, absl::TimeZone zone) const {
  if (epoch_unit_ != 0)
    return spell_epoch(instant, epoch_unit_);
  const absl::TimeZone::CivilInfo local = zone.At(absl::FromUnixMillis(instant));
  std::string text;
  for (const date_element& element : printed_) {
    if (element.holds == part::literal)
      text += element.character;
    else if (element.holds == part::zone)
      text += spell_zone(element, zone, local.offset);
    else if (element.holds != part::section)
      text += spell_value(element, value_of(element.holds, local));
  }
  return text;
}

}  // namespace troupe
