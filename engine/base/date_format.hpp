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

/// An instant, with what a date says below a millisecond.
struct precise_instant {
  [[nodiscard]] static precise_instant from_nanos(std::int64_t since_1970) noexcept;

  /// Nanoseconds since 1970. Nothing before that year, or if 64 bits cannot count them.
  [[nodiscard]] std::optional<std::int64_t> in_nanos() const noexcept;

  std::int64_t millis = 0;
  /// From 0 to 999,999.
  std::int32_t nanos = 0;
};

class date_pattern;
struct date_names;

/// A date format as mappings spell it: names (`epoch_millis`) or Java patterns (`yyyy/MM/dd`),
/// joined by `||`. Copies are cheap, and any thread may call.
class date_format {
public:
  static constexpr std::string_view default_name = "strict_date_optional_time||epoch_millis";

  /// Without `names`, months and weekdays are English. Throws `errors::illegal_argument`.
  explicit date_format(std::string_view name, std::shared_ptr<const date_names> names = nullptr);

  [[nodiscard]] static const date_format& standard();

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  /// Another format in the same language.
  [[nodiscard]] date_format respelled(std::string_view name) const {
    return date_format{name, names_};
  }

  /// Reads `text` by the first alternative that fits all of it.
  [[nodiscard]] std::optional<std::int64_t> try_parse(std::string_view text,
                                                      const date_defaults& defaults = {}) const;
  /// Throws `errors::illegal_argument` if none fits.
  [[nodiscard]] std::int64_t parse(std::string_view text, const date_defaults& defaults = {}) const;
  [[nodiscard]] precise_instant parse_precise(std::string_view text,
                                              const date_defaults& defaults = {}) const;
  /// In nanoseconds since 1970. Also throws for a date that is not from 1970 to 2262.
  [[nodiscard]] std::int64_t parse_nanos(std::string_view text,
                                         const date_defaults& defaults = {}) const;

  /// Prints by the first alternative.
  [[nodiscard]] std::string print(std::int64_t instant,
                                  absl::TimeZone zone = absl::UTCTimeZone()) const;
  [[nodiscard]] std::string print_nanos(std::int64_t since_1970,
                                        absl::TimeZone zone = absl::UTCTimeZone()) const;

private:
  [[nodiscard]] std::optional<precise_instant> read(std::string_view text,
                                                    const date_defaults& defaults) const;

  std::string name_;
  std::shared_ptr<const date_names> names_;
  std::vector<std::shared_ptr<const date_pattern>> alternatives_;
};

}  // namespace troupe
