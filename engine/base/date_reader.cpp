#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "engine/base/date_pattern.hpp"
#include "engine/base/digits.hpp"
#include "engine/base/time_zone.hpp"

namespace troupe {
namespace {

using part = date_element::part;
using spelling = date_element::spelling;

/// Later years have no instant.
constexpr int max_year = 292'000'000;

/// The billionths that the digits after a decimal point stand for.
int billionths_of(std::string_view decimals) noexcept {
  int billionths = 0;
  for (std::size_t place = 0; place < 9; ++place)
    billionths = billionths * 10 + (place < decimals.size() ? decimals[place] - '0' : 0);
  return billionths;
}

/// Collects what a text says, element by element, then works out the instant.
class date_reader {
public:
  date_reader(std::string_view text, const date_names& names) noexcept
      : text_(text), names_(names) {}

  [[nodiscard]] bool read(std::span<const date_element> elements) {
    for (std::size_t index = 0; index < elements.size(); ++index) {
      const date_element& element = elements[index];
      if (element.holds == part::section) {
        read_section(elements.subspan(index + 1, element.size));
        index += element.size;
      } else if (!read_element(element)) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::optional<precise_instant> instant(const date_defaults& defaults) const {
    const std::optional<absl::CivilDay> day = civil_day();
    const int up = defaults.round_up ? 1 : 0;
    const int hour = has(part::hour_of_half_day)
                         ? get(part::hour_of_half_day, 0) + 12 * (get(part::half_day, 1) - 1)
                         : get(part::hour, 23 * up);
    const int minute = get(part::minute, 59 * up);
    const int second = get(part::second, 59 * up);
    if (!text_.empty() || !day || hour > 23 || minute > 59 || second > 59 ||
        get(part::hour_of_half_day, 0) > 11)
      return std::nullopt;
    const int second_of_day = hour * 3600 + minute * 60 + second;
    std::int64_t seconds = (*day - absl::CivilDay{}) * 86'400 + second_of_day;
    if (has(part::zone))
      seconds -= offset_;
    else if (const auto& zone = zone_ ? zone_ : defaults.zone)
      seconds = absl::ToUnixSeconds(zone->At(absl::CivilSecond{} + seconds).pre);
    const int nanos = get(part::nanosecond, 999'999'999 * up);
    return precise_instant{seconds * 1000 + nanos / nanos_per_milli, nanos % nanos_per_milli};
  }

private:
  static constexpr unsigned bit(part which) noexcept { return 1U << static_cast<unsigned>(which); }

  [[nodiscard]] bool has(part which) const noexcept { return (seen_ & bit(which)) != 0; }
  [[nodiscard]] int get(part which, int fallback) const noexcept {
    return has(which) ? values_[static_cast<std::size_t>(which)] : fallback;
  }
  void set(part which, int value) noexcept {
    values_[static_cast<std::size_t>(which)] = value;
    seen_ |= bit(which);
  }

  void read_section(std::span<const date_element> elements) {
    const std::string_view text = text_;
    const unsigned seen = seen_;
    if (!read(elements)) {
      text_ = text;
      seen_ = seen;
    }
  }

  bool read_element(const date_element& element) {
    if (element.holds == part::literal)
      return take(element.character);
    if (element.holds == part::zone)
      return read_zone(element);
    return element.max_digits > 0 ? read_number(element) : read_name(element);
  }

  bool take(char wanted) noexcept {
    if (!text_.starts_with(wanted))
      return false;
    text_.remove_prefix(1);
    return true;
  }

  bool read_number(const date_element& element) noexcept {
    const bool may_have_sign = element.holds <= part::week_year;
    const bool negative = may_have_sign && take('-');
    const bool has_sign = negative || (may_have_sign && take('+'));
    const std::size_t most = (has_sign ? 9 : element.max_digits) + element.reserved_digits;
    std::size_t size = 0;
    while (size < std::min(most, text_.size()) && is_digit(text_[size]))
      ++size;
    if (size < std::size_t{element.min_digits} + element.reserved_digits)
      return false;
    const std::string_view digits{text_.data(), size - element.reserved_digits};
    text_.remove_prefix(digits.size());
    int value = 0;
    for (const char digit : digits)
      value = value * 10 + (digit - '0');
    if (element.style == spelling::fraction)
      value = billionths_of(digits);
    if (element.style == spelling::two_digit_year)
      value += 2000;
    if (element.style == spelling::clock_hour) {
      const int full = element.holds == part::hour ? 24 : 12;
      if (value < 1 || value > full)
        return false;
      value %= full;
    }
    set(element.holds, negative ? -value : value);
    return true;
  }

  bool read_name(const date_element& element) {
    std::size_t longest = 0;
    int value = 1;
    for (const std::string& name : names_of(element, names_)) {
      if (name.size() > longest && text_.starts_with(name)) {
        longest = name.size();
        set(element.holds, value);
      }
      ++value;
    }
    text_.remove_prefix(longest);
    return longest > 0;
  }

  bool read_zone(const date_element& element) {
    if (const auto offset = take_utc_offset(text_)) {
      offset_ = *offset;
      seen_ |= bit(part::zone);
      return true;
    }
    if (element.style != spelling::zone_name || text_.empty())
      return false;
    const std::string_view name = text_.substr(0, text_.find_first_of(" ])"));
    zone_ = find_time_zone(name);
    text_.remove_prefix(name.size());
    return zone_.has_value();
  }

  [[nodiscard]] std::optional<absl::CivilDay> civil_day() const noexcept {
    if (has(part::week_year) && !has(part::year))
      return day_by_week();
    const int year = get(part::year, 1970);
    const bool is_ordinal = has(part::day_of_year);
    const int month = get(part::month, 1);
    const int day_of_month = get(part::day, 1);
    const absl::CivilDay day = is_ordinal ? absl::CivilDay{year, 1, get(part::day_of_year, 1)}
                                          : absl::CivilDay{year, month, day_of_month};
    if (std::abs(year) > max_year || day.year() != year ||
        (!is_ordinal && (day.month() != month || day.day() != day_of_month)))
      return std::nullopt;
    if (has(part::weekday) && has(part::day) &&
        day - start_of_week(day) + 1 != get(part::weekday, 0))
      return std::nullopt;
    return day;
  }

  /// ISO weeks: the first of a year holds 4 January, and a week belongs to its Thursday's year.
  [[nodiscard]] std::optional<absl::CivilDay> day_by_week() const noexcept {
    const int year = get(part::week_year, 0);
    const int weekday = get(part::weekday, 1);
    const absl::CivilDay monday =
        start_of_week(absl::CivilDay{year, 1, 4}) + std::int64_t{7} * (get(part::week, 1) - 1);
    if (std::abs(year) > max_year || (monday + 3).year() != year || weekday < 1 || weekday > 7)
      return std::nullopt;
    return monday + (weekday - 1);
  }

  std::string_view text_;
  const date_names& names_;
  std::array<int, static_cast<std::size_t>(part::literal)> values_{};
  unsigned seen_ = 0;
  int offset_ = 0;
  std::optional<absl::TimeZone> zone_;
};

std::optional<precise_instant> read_epoch(std::string_view text, std::int64_t unit, bool round_up) {
  std::int64_t whole = 0;
  const auto [stop, problem] = std::from_chars(text.begin(), text.end(), whole);
  std::int64_t millis = 0;
  if (problem != std::errc{} || __builtin_mul_overflow(whole, unit, &millis))
    return std::nullopt;
  std::int64_t nanos = round_up ? unit * nanos_per_milli - 1 : 0;
  if (stop != text.end()) {
    const std::string_view decimals{stop + 1, text.end()};
    if (*stop != '.' || decimals.size() > 9 || !std::ranges::all_of(decimals, is_digit))
      return std::nullopt;
    nanos = billionths_of(decimals) * unit / 1000 * (text.starts_with('-') ? -1 : 1);
  }
  precise_instant instant = precise_instant::from_nanos(nanos);
  if (__builtin_add_overflow(instant.millis, millis, &instant.millis))
    return std::nullopt;
  return instant;
}

}  // namespace

std::optional<precise_instant> date_pattern::parse(std::string_view text,
                                                   const date_defaults& defaults) const {
  if (epoch_unit_ != 0)
    return read_epoch(text, epoch_unit_, defaults.round_up);
  date_reader reader{text, names_};
  return reader.read(parsed_) ? reader.instant(defaults) : std::nullopt;
}

}  // namespace troupe
