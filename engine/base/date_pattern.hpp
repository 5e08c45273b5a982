#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/date_format.hpp"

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
    millisecond,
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
  /// A named format or a Java pattern. Throws `errors::illegal_argument`.
  explicit date_pattern(std::string_view name);

  [[nodiscard]] std::optional<std::int64_t> parse(std::string_view text,
                                                  const date_defaults& defaults) const;
  [[nodiscard]] std::string print(std::int64_t instant, absl::TimeZone zone) const;

private:
  /// For `epoch_second` and `epoch_millis`, the milliseconds in their unit. Else 0.
  std::int64_t epoch_unit_ = 0;
  std::vector<date_element> parsed_;
  std::vector<date_element> printed_;
};

/// The English names of a month, weekday or half day, in order. The first three letters are the
/// short name.
[[nodiscard]] const std::vector<std::string_view>& names_of(date_element::part named);

}  // namespace troupe
