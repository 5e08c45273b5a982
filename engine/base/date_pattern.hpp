#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/date_format.hpp"
#include "engine/base/date_names.hpp"

namespace troupe {

/// One piece of a date pattern.
struct date_element {
  /// Those before `literal` hold a number.
  enum class part : std::uint8_t {
    year,
    week_year,
    month,
    day,
    day_of_year,
    week,
    weekday,
    half_day,
    hour,
    hour_of_half_day,
    minute,
    second,
    nanosecond,
    literal,
    zone,
    /// Begins a section that may be left out.
    section,
  };

  enum class spelling : std::uint8_t {
    digits,
    /// A year from 2000 to 2099.
    two_digit_year,
    /// An hour that is 12 or 24 in place of 0.
    clock_hour,
    fraction,
    short_name,
    long_name,
    zone_name,
    /// `+01`, `+0130` and `+01:30`.
    short_offset,
    compact_offset,
    colon_offset,
  };

  part holds = part::literal;
  spelling style = spelling::digits;
  /// A literal's byte. For an offset, `Z` if that stands for zero.
  char character = 0;
  std::uint8_t min_digits = 0;
  std::uint8_t max_digits = 0;
  /// How many digits to leave for the numbers that follow with nothing between.
  std::uint8_t reserved_digits = 0;
  /// How many elements a section holds.
  std::uint16_t size = 0;
};

/// One alternative of a `date_format`.
class date_pattern {
public:
  /// A named format or a Java pattern. Borrows `names`. Throws `errors::illegal_argument`.
  date_pattern(std::string_view name, const date_names& names);

  [[nodiscard]] std::optional<precise_instant> parse(std::string_view text,
                                                     const date_defaults& defaults) const;
  [[nodiscard]] std::string print(precise_instant instant, absl::TimeZone zone) const;

private:
  const date_names& names_;
  /// For `epoch_second` and `epoch_millis`, the milliseconds in their unit. Else 0.
  std::int64_t epoch_unit_ = 0;
  std::vector<date_element> parsed_;
  std::vector<date_element> printed_;
};

/// The names of the months, weekdays or half days, in order, as `element` spells them.
[[nodiscard]] const std::vector<std::string>& names_of(const date_element& element,
                                                       const date_names& names) noexcept;

inline constexpr std::int32_t nanos_per_milli = 1'000'000;

}  // namespace troupe
