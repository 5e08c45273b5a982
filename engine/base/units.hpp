#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

// Values as Elasticsearch spells them in settings and URL parameters. Each function throws
// `errors::illegal_argument`, naming `name`.
namespace troupe {

[[nodiscard]] bool parse_boolean(std::string_view text, std::string_view name);
[[nodiscard]] std::int64_t parse_integer(std::string_view text, std::string_view name);
[[nodiscard]] double parse_real(std::string_view text, std::string_view name);

/// `512mb`, `1.5gb`, `0`; `-1` gives -1.
[[nodiscard]] std::int64_t parse_bytes(std::string_view text, std::string_view name);

/// `30s`, `5m`, `100ms`, `0`; `-1` gives a negative duration. Saturates at a century.
[[nodiscard]] std::chrono::nanoseconds parse_duration(std::string_view text, std::string_view name);

/// For people to read, in the largest unit that fits and to one decimal: `10.3kb`, `35ms`.
[[nodiscard]] std::string format_bytes(std::int64_t bytes);
[[nodiscard]] std::string format_duration(std::chrono::nanoseconds time);

}  // namespace troupe
