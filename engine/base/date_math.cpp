#include "engine/base/date_math.hpp"

#include <algorithm>
#include <charconv>

#include "engine/base/error.hpp"
#include "engine/base/time_zone.hpp"

namespace troupe {
namespace {

constexpr std::string_view units = "yMwdhHms";

/// An instant seen from a zone. Days and longer units move the calendar; shorter ones the instant.
class zoned_time {
public:
  zoned_time(precise_instant instant, absl::TimeZone zone)
      : time_(absl::FromUnixMillis(instant.millis) + absl::Nanoseconds(instant.nanos)),
        zone_(zone) {}

  [[nodiscard]] precise_instant instant() const {
    const std::int64_t millis = absl::ToUnixMillis(time_);
    const absl::Duration rest =
        std::min(time_ - absl::FromUnixMillis(millis), absl::Nanoseconds(999'999));
    return {millis, static_cast<std::int32_t>(
                        absl::ToInt64Nanoseconds(std::max(rest, absl::ZeroDuration())))};
  }

  void add(std::int64_t count, char unit) {
    if (unit == 'y' || unit == 'M')
      add_months(unit == 'y' ? count * 12 : count);
    else if (unit == 'w' || unit == 'd')
      move_to_day(today() + (unit == 'w' ? count * 7 : count));
    else
      time_ += count * length_of(unit);
  }

  void round_down(char unit) {
    const absl::TimeZone::CivilInfo local = zone_.At(time_);
    time_ = resolve(start_of(unit, local.cs), local.offset);
  }

  void round_up(char unit) {
    round_down(unit);
    add(1, unit);
    time_ -= absl::Milliseconds(1);
  }

private:
  static absl::Duration length_of(char unit) {
    if (unit == 's')
      return absl::Seconds(1);
    return unit == 'm' ? absl::Minutes(1) : absl::Hours(1);
  }

  static absl::CivilSecond start_of(char unit, absl::CivilSecond local) {
    switch (unit) {
      case 'y':
        return absl::CivilYear{local};
      case 'M':
        return absl::CivilMonth{local};
      case 'w':
        return start_of_week(absl::CivilDay{local});
      case 'd':
        return absl::CivilDay{local};
      case 'm':
        return absl::CivilMinute{local};
      case 's':
        return local;
      default:
        return absl::CivilHour{local};
    }
  }

  [[nodiscard]] absl::CivilDay today() const { return absl::ToCivilDay(time_, zone_); }

  void add_months(std::int64_t count) {
    const absl::CivilMonth month = absl::CivilMonth{today()} + count;
    move_to_day(
        std::min(absl::CivilDay{month} + (today().day() - 1), absl::CivilDay{month + 1} - 1));
  }

  void move_to_day(absl::CivilDay day) {
    const absl::TimeZone::CivilInfo local = zone_.At(time_);
    const absl::CivilSecond midnight = absl::CivilDay{local.cs};
    time_ = resolve(absl::CivilSecond{day} + (local.cs - midnight), local.offset) + local.subsecond;
  }

  /// A local time that occurs twice keeps the offset it had, if it can.
  [[nodiscard]] absl::Time resolve(absl::CivilSecond local, int offset) const {
    const absl::TimeZone::TimeInfo found = zone_.At(local);
    const bool repeats = found.kind == absl::TimeZone::TimeInfo::REPEATED;
    return repeats && zone_.At(found.post).offset == offset ? found.post : found.pre;
  }

  absl::Time time_;
  absl::TimeZone zone_;
};

precise_instant apply_steps(zoned_time time, std::string_view steps, bool round_up) {
  for (const char* at = steps.begin(); at != steps.end();) {
    const char operation = *at++;
    if (operation != '+' && operation != '-' && operation != '/')
      throw error{errors::parse, "operator not supported for date math [{}]", steps};
    std::uint32_t count = 1;
    const auto [stop, problem] = std::from_chars(at, steps.end(), count);
    if (problem == std::errc::result_out_of_range)
      throw error{errors::parse, "number too large in date math [{}]", steps};
    if (stop == steps.end())
      throw error{errors::parse, "truncated date math [{}]", steps};
    if (units.find(*stop) == std::string_view::npos)
      throw error{errors::parse, "unit [{}] not supported for date math [{}]", *stop, steps};
    if (operation != '/')
      time.add(operation == '-' ? -std::int64_t{count} : count, *stop);
    else if (count != 1)
      throw error{errors::parse, "rounding `/` can only be used on single unit types [{}]", steps};
    else if (round_up)
      time.round_up(*stop);
    else
      time.round_down(*stop);
    at = stop + 1;
  }
  return time.instant();
}

precise_instant parse_anchor(std::string_view text, const date_format& format,
                             const date_defaults& defaults) {
  try {
    return format.parse_precise(text, defaults);
  } catch (const error& cause) {
    throw error{errors::parse, "failed to parse date field [{}] with format [{}]: [{}]", text,
                format.name(), cause.reason()}
        .caused_by(cause);
  }
}

}  // namespace

std::int64_t parse_date_math(std::string_view text, const date_format& format, std::int64_t now,
                             const date_defaults& defaults) {
  return parse_precise_date_math(text, format, now, defaults).millis;
}

precise_instant parse_precise_date_math(std::string_view text, const date_format& format,
                                        std::int64_t now, const date_defaults& defaults) {
  const bool from_now = text.starts_with("now");
  const std::size_t bars = text.find("||");
  if (!from_now && bars == std::string_view::npos)
    return parse_anchor(text, format, defaults);
  const precise_instant anchor =
      from_now ? precise_instant{now}
               : parse_anchor(text.substr(0, bars), format, {.zone = defaults.zone});
  return apply_steps({anchor, defaults.zone.value_or(absl::UTCTimeZone())},
                     text.substr(from_now ? 3 : bars + 2), defaults.round_up);
}

}  // namespace troupe
