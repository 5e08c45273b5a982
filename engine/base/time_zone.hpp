#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace troupe {

/// Reads `Z`, `+01`, `+0130` or `+01:30` from the start of `text` and removes it. In seconds.
[[nodiscard]] std::optional<int> take_utc_offset(std::string_view& text) noexcept;

/// `Europe/Paris`, `UTC`, an offset, or `GMT` and an offset.
[[nodiscard]] std::optional<absl::TimeZone> find_time_zone(std::string_view name);
/// Throws `errors::illegal_argument` if there is no such zone.
[[nodiscard]] absl::TimeZone parse_time_zone(std::string_view name);

/// The Monday on or before `day`.
[[nodiscard]] inline absl::CivilDay start_of_week(absl::CivilDay day) noexcept {
  return absl::PrevWeekday(day + 1, absl::Weekday::monday);
}

}  // namespace troupe
