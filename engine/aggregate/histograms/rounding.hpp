#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <absl/time/time.h>

namespace troupe {
class json_value;
}

namespace troupe::aggregate {

enum class calendar_unit : std::uint8_t { second, minute, hour, day, week, month, quarter, year };

/// Cuts time into buckets by the clocks of a zone. All times are milliseconds since 1970.
class date_rounding {
public:
  /// Times further from 1970 than this are rounded as if they were at this distance.
  static constexpr std::int64_t horizon = 4'000'000'000'000'000'000;

  date_rounding(calendar_unit unit, absl::TimeZone zone, std::int64_t offset = 0);
  /// `length` is above 0.
  date_rounding(std::int64_t length, absl::TimeZone zone, std::int64_t offset = 0);

  /// The start of the bucket that holds `time`.
  [[nodiscard]] std::int64_t round(std::int64_t time) const;
  /// The start of the bucket after the one that holds `time`.
  [[nodiscard]] std::int64_t next(std::int64_t time) const;

  /// Of a bucket, roughly.
  [[nodiscard]] std::int64_t usual_length() const noexcept { return length_; }
  [[nodiscard]] std::int64_t offset() const noexcept { return offset_; }
  [[nodiscard]] date_rounding without_offset() const;

private:
  [[nodiscard]] bool counts_days() const noexcept { return unit_ >= calendar_unit::day; }
  [[nodiscard]] std::int64_t zone_offset(std::int64_t time) const;
  [[nodiscard]] std::int64_t clock_change(std::int64_t before, std::int64_t after) const;
  [[nodiscard]] std::int64_t round_on_clock(std::int64_t time, std::int64_t ahead) const;
  [[nodiscard]] absl::CivilDay first_day(std::int64_t time) const;
  [[nodiscard]] absl::CivilDay moved(absl::CivilDay day, std::int64_t units) const;
  [[nodiscard]] std::int64_t start_of(absl::CivilDay day) const;

  std::optional<calendar_unit> unit_;
  std::int64_t length_;
  absl::TimeZone zone_;
  bool is_utc_;
  std::int64_t offset_;
};

/// The options of a date histogram that say where its buckets start.
class date_interval {
public:
  /// False unless the option is `calendar_interval`, `fixed_interval`, `interval` or `offset`.
  /// Throws a 400.
  [[nodiscard]] bool read(const json_value& option);
  /// Throws a 400 if no interval was given.
  [[nodiscard]] date_rounding rounding(std::optional<absl::TimeZone> zone) const;

private:
  std::string_view given_as_;
  std::optional<calendar_unit> unit_;
  std::int64_t length_ = 0;
  std::int64_t offset_ = 0;
};

}  // namespace troupe::aggregate
