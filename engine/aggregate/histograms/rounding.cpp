#include "engine/aggregate/histograms/rounding.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/time_zone.hpp"
#include "engine/base/units.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::int64_t day_millis = 86'400'000;
constexpr std::int64_t longest_offset = 36'500 * day_millis;
/// The longest that a duration can spell.
constexpr std::int64_t longest_interval =
    std::chrono::nanoseconds::max() / std::chrono::milliseconds{1};

struct unit_spelling {
  std::string_view name;
  std::string_view symbol;
  std::int64_t usual_length;
};

/// In the order of `calendar_unit`.
constexpr std::array<unit_spelling, 8> unit_spellings{{
    {"second", "1s", 1000},
    {"minute", "1m", 60'000},
    {"hour", "1h", 3'600'000},
    {"day", "1d", day_millis},
    {"week", "1w", 7 * day_millis},
    {"month", "1M", 30 * day_millis},
    {"quarter", "1q", 91 * day_millis},
    {"year", "1y", 365 * day_millis},
}};

std::optional<calendar_unit> find_calendar_unit(std::string_view text) {
  for (std::size_t unit = 0; unit < unit_spellings.size(); ++unit) {
    if (text == unit_spellings[unit].name || text == unit_spellings[unit].symbol)
      return static_cast<calendar_unit>(unit);
  }
  return std::nullopt;
}

std::int64_t duration_in_millis(std::string_view text, std::string_view name) {
  return std::chrono::floor<std::chrono::milliseconds>(parse_duration(text, name)).count();
}

std::int64_t read_date_offset(const json_value& option) {
  if (option.is(json_kind::number)) {
    const std::int64_t offset = option.as_integer();
    if (offset < -longest_offset || offset > longest_offset)
      throw error{errors::illegal_argument, "[offset] must be within a century"};
    return offset;
  }
  std::string_view text = option.as_text();
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+'))
    text.remove_prefix(1);
  const std::int64_t size = duration_in_millis(text, "offset");
  return is_negative ? -size : size;
}

}  // namespace

date_rounding::date_rounding(calendar_unit unit, absl::TimeZone zone, std::int64_t offset)
    : date_rounding(unit_spellings[static_cast<std::size_t>(unit)].usual_length, zone, offset) {
  unit_ = unit;
}

date_rounding::date_rounding(std::int64_t length, absl::TimeZone zone, std::int64_t offset)
    : length_(length), zone_(zone), is_utc_(zone == absl::UTCTimeZone()), offset_(offset) {}

date_rounding date_rounding::without_offset() const {
  date_rounding plain = *this;
  plain.offset_ = 0;
  return plain;
}

std::int64_t date_rounding::round(std::int64_t time) const {
  time = std::clamp(time, -horizon, horizon);
  if (counts_days())
    return start_of(first_day(time));
  while (true) {
    const std::int64_t ahead = zone_offset(time);
    const std::int64_t start = round_on_clock(time, ahead);
    if (zone_offset(start) == ahead)
      return start;
    // A fixed interval whose start the clocks skipped begins when they jump.
    const std::int64_t change = clock_change(start, time);
    if (!unit_ && start + ahead >= change + zone_offset(change - 1))
      return change;
    time = change - 1;
  }
}

std::int64_t date_rounding::next(std::int64_t time) const {
  time = std::clamp(time, -horizon, horizon);
  if (counts_days())
    return start_of(moved(first_day(time), 1));
  while (true) {
    const std::int64_t ahead = zone_offset(time);
    const std::int64_t end = round_on_clock(time, ahead) + length_;
    if (zone_offset(end) == ahead)
      return end;
    time = clock_change(time, end);
    if (round(time) == time)
      return time;
  }
}

std::int64_t date_rounding::zone_offset(std::int64_t time) const {
  return is_utc_ ? 0 : std::int64_t{zone_.At(absl::FromUnixMillis(time)).offset} * 1000;
}

/// The first moment of a new offset. The zone's offsets at `before` and `after` differ.
std::int64_t date_rounding::clock_change(std::int64_t before, std::int64_t after) const {
  const std::int64_t later = zone_offset(after);
  while (after - before > 1) {
    const std::int64_t middle = before + (after - before) / 2;
    (zone_offset(middle) == later ? after : before) = middle;
  }
  return after;
}

/// Rounds as if the clocks were always `ahead` of UTC.
std::int64_t date_rounding::round_on_clock(std::int64_t time, std::int64_t ahead) const {
  const std::int64_t past = (time + ahead - offset_) % length_;
  return time - (past < 0 ? past + length_ : past);
}

/// The day on which the bucket of `time` would start without an offset.
absl::CivilDay date_rounding::first_day(std::int64_t time) const {
  absl::CivilDay day = absl::ToCivilDay(absl::FromUnixMillis(time + zone_offset(time) - offset_),
                                        absl::UTCTimeZone());
  if (unit_ == calendar_unit::week)
    day = start_of_week(day);
  else if (unit_ == calendar_unit::month)
    day = absl::CivilDay{day.year(), day.month()};
  else if (unit_ == calendar_unit::quarter)
    day = absl::CivilDay{day.year(), day.month() - (day.month() - 1) % 3};
  else if (unit_ == calendar_unit::year)
    day = absl::CivilDay{day.year()};
  // Clocks that are set back can show a time before a bucket that has already begun.
  while (!is_utc_ && start_of(moved(day, 1)) <= time)
    day = moved(day, 1);
  return day;
}

absl::CivilDay date_rounding::moved(absl::CivilDay day, std::int64_t units) const {
  if (unit_ <= calendar_unit::week)
    return day + units * (length_ / day_millis);
  const std::int64_t months = length_ / (30 * day_millis);
  return absl::CivilDay{absl::CivilMonth{day} + units * months};
}

/// When the clocks first show the day's midnight plus the offset, or else jump over that.
std::int64_t date_rounding::start_of(absl::CivilDay day) const {
  const std::int64_t millis = (offset_ % 1000 + 1000) % 1000;
  const auto found = zone_.At(absl::CivilSecond{day} + (offset_ - millis) / 1000);
  if (found.kind == absl::TimeZone::TimeInfo::SKIPPED)
    return absl::ToUnixMillis(found.trans);
  return absl::ToUnixMillis(found.pre) + millis;
}

bool date_interval::read(const json_value& option) {
  const std::string_view key = option.key();
  if (key == "offset") {
    offset_ = read_date_offset(option);
    return true;
  }
  if (key != "calendar_interval" && key != "fixed_interval" && key != "interval")
    return false;
  if (!given_as_.empty()) {
    throw error{errors::illegal_argument, "Cannot use [{}] with [{}] configuration option.", key,
                given_as_};
  }
  given_as_ = key;
  const std::string_view text = option.as_text();
  if (key != "fixed_interval")
    unit_ = find_calendar_unit(text);
  if (unit_)
    return true;
  if (key == "calendar_interval") {
    throw error{errors::illegal_argument,
                "The supplied interval [{}] could not be parsed as a calendar interval.", text};
  }
  length_ = key == "interval" && option.is(json_kind::number)
                ? option.as_integer()
                : duration_in_millis(text, "date_histogram.fixedInterval");
  if (length_ > longest_interval)
    throw error{errors::illegal_argument, "[{}] must be at most 292 years", key};
  if (length_ <= 0)
    throw error{errors::illegal_argument, "Zero or negative time interval not supported"};
  return true;
}

date_rounding date_interval::rounding(std::optional<absl::TimeZone> zone) const {
  if (given_as_.empty())
    throw error{errors::illegal_argument,
                "Invalid interval specified, must be non-null and non-empty"};
  const absl::TimeZone clocks = zone.value_or(absl::UTCTimeZone());
  return unit_ ? date_rounding{*unit_, clocks, offset_} : date_rounding{length_, clocks, offset_};
}

}  // namespace troupe::aggregate
