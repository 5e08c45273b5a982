#include "engine/base/time_zone.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "engine/base/digits.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

std::optional<int> take_two_digits(std::string_view& text, std::string_view prefix) noexcept {
  const std::size_t at = prefix.size();
  if (text.size() < at + 2 || !text.starts_with(prefix) || !is_digit(text[at]) ||
      !is_digit(text[at + 1]))
    return std::nullopt;
  const int number = (text[at] - '0') * 10 + (text[at + 1] - '0');
  text.remove_prefix(at + 2);
  return number;
}

/// Abseil takes a name for a path, so only what looks like a zone's name may reach it.
bool looks_like_region(std::string_view name) noexcept {
  const auto is_allowed = [](char character) {
    return absl::ascii_isalnum(static_cast<unsigned char>(character)) ||
           std::string_view{"/_+-"}.find(character) != std::string_view::npos;
  };
  return name.size() >= 2 && name.size() <= 40 &&
         absl::ascii_isupper(static_cast<unsigned char>(name.front())) &&
         std::ranges::all_of(name, is_allowed) && name.find("//") == std::string_view::npos;
}

/// Abseil remembers for ever each name that it is asked for, even one that it does not find.
bool is_installed(std::string_view name) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(fmt::format("/usr/share/zoneinfo/{}", name), ignored);
}

}  // namespace

std::optional<int> take_utc_offset(std::string_view& text) noexcept {
  if (text.starts_with('Z')) {
    text.remove_prefix(1);
    return 0;
  }
  std::string_view rest = text;
  const bool west = rest.starts_with('-');
  const auto hours = take_two_digits(rest, west ? "-" : "+");
  if (!hours)
    return std::nullopt;
  const std::string_view separator = rest.starts_with(':') ? ":" : "";
  const int minutes = take_two_digits(rest, separator).value_or(0);
  const int seconds = take_two_digits(rest, separator).value_or(0);
  const int total = *hours * 3600 + minutes * 60 + seconds;
  if (minutes > 59 || seconds > 59 || total > 18 * 3600)
    return std::nullopt;
  text = rest;
  return west ? -total : total;
}

std::optional<absl::TimeZone> find_time_zone(std::string_view name) {
  if (name == "UTC" || name == "GMT" || name == "UT")
    return absl::UTCTimeZone();
  std::string offset{name.substr(name.starts_with("UTC") || name.starts_with("GMT") ? 3 : 0)};
  if (offset.size() == 2)
    offset.insert(1, "0");
  std::string_view rest = offset;
  if (const auto seconds = take_utc_offset(rest); seconds && rest.empty())
    return absl::FixedTimeZone(*seconds);
  if (absl::TimeZone zone;
      looks_like_region(name) && is_installed(name) && absl::LoadTimeZone(std::string{name}, &zone))
    return zone;
  return std::nullopt;
}

absl::TimeZone parse_time_zone(std::string_view name) {
  if (const auto zone = find_time_zone(name))
    return *zone;
  throw error{errors::illegal_argument, "Unknown time-zone ID: {}", name};
}

}  // namespace troupe
