#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// An instant is a count of milliseconds since 1970-01-01T00:00Z.
namespace troupe {

/// How to read a date that leaves something unsaid.
struct date_defaults {
  /// For a text that names no zone or offset. Nothing means UTC.
  std::optional<absl::TimeZone> zone{};
  /// Whether missing hours, minutes, seconds and fractions are the greatest, or else the least.
  bool round_up = false;
};

class date_pattern;

/// A date format as mappings spell it: names (`epoch_millis`) or Java patterns (`yyyy/MM/dd`),
/// joined by `||`. Copies are cheap, and any thread may call.
class date_format {
public:
  static constexpr std::string_view default_name = "strict_date_optional_time||epoch_millis";

  /// Throws `errors::illegal_argument`.
  explicit date_format(std::string_view name);

  [[nodiscard]] static const date_format& standard();

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

  /// Reads `text` by the first alternative that fits all of it.
  [[nodiscard]] std::optional<std::int64_t> try_parse(std::string_view text,
                                                      const date_defaults& defaults = {}) const;
  /// Throws `errors::illegal_argument` if none fits.
  [[nodiscard]] std::int64_t parse(std::string_view text, const date_defaults& defaults = {}) const;

  /// Prints by the first alternative.
  [[nodiscard]] std::string print(std::int64_t instant,
                                  absl::TimeZone zone = absl::UTCTimeZone()) const;

private:
  std::string name_;
  std::vector<std::shared_ptr<const date_pattern>> alternatives_;
};

}  // namespace troupe
