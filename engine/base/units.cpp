#include "engine/base/units.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>

#include "engine/base/digits.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

struct unit {
  std::string_view suffix;
  std::int64_t size;
};

constexpr std::array<unit, 11> byte_units{{{"b", 1},
                                           {"k", 1LL << 10},
                                           {"kb", 1LL << 10},
                                           {"m", 1LL << 20},
                                           {"mb", 1LL << 20},
                                           {"g", 1LL << 30},
                                           {"gb", 1LL << 30},
                                           {"t", 1LL << 40},
                                           {"tb", 1LL << 40},
                                           {"p", 1LL << 50},
                                           {"pb", 1LL << 50}}};

constexpr std::int64_t second = 1'000'000'000;
constexpr std::int64_t day = 86'400 * second;
constexpr std::int64_t century = 36'525 * day;
constexpr std::array<unit, 7> time_units{{{"nanos", 1},
                                          {"micros", 1'000},
                                          {"ms", 1'000'000},
                                          {"s", second},
                                          {"m", 60 * second},
                                          {"h", 3'600 * second},
                                          {"d", day}}};

template <class Number>
std::optional<Number> read_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-"))
    text.remove_prefix(1);
  Number number{};
  if (!read_whole(text, number))
    return std::nullopt;
  return number;
}

struct quantity {
  std::string amount;
  std::int64_t unit_size;
};

quantity split_unit(std::string_view text, std::span<const unit> units, std::string_view name,
                    std::string_view what) {
  std::string amount = absl::AsciiStrToLower(std::string{text});
  absl::StripAsciiWhitespace(&amount);
  if (amount == "0" || amount == "-1")
    return {amount, 1};
  const auto suffix_start = amount.find_last_not_of("abcdefghijklmnopqrstuvwxyz") + 1;
  const auto found =
      std::ranges::find(units, std::string_view{amount}.substr(suffix_start), &unit::suffix);
  if (found == units.end())
    throw error(errors::illegal_argument,
                "failed to parse setting [{}] with value [{}] as {}: unit is missing or "
                "unrecognized",
                name, text, what);
  amount.resize(suffix_start);
  absl::StripAsciiWhitespace(&amount);
  return {amount, found->size};
}

std::string in_largest_unit(std::int64_t amount, std::span<const unit> units) {
  const unit largest = *std::prev(std::partition_point(
      units.begin() + 1, units.end(), [&](const unit& each) { return each.size <= amount; }));
  const std::int64_t tenths = amount % largest.size * 10 / largest.size;
  return fmt::format("{}{}{}", amount / largest.size, tenths > 0 ? fmt::format(".{}", tenths) : "",
                     largest.suffix);
}

}  // namespace

bool parse_boolean(std::string_view text, std::string_view name) {
  if (text != "true" && text != "false")
    throw error(errors::illegal_argument,
                "Failed to parse value [{}] as only [true] or [false] are allowed, for [{}].", text,
                name);
  return text == "true";
}

std::int64_t parse_integer(std::string_view text, std::string_view name) {
  if (const auto number = read_number<std::int64_t>(text))
    return *number;
  throw error(errors::illegal_argument, "Failed to parse value [{}] for [{}] as an integer", text,
              name);
}

double parse_real(std::string_view text, std::string_view name) {
  if (const auto number = read_number<double>(text); number && std::isfinite(*number))
    return *number;
  throw error(errors::illegal_argument, "Failed to parse value [{}] for [{}] as a number", text,
              name);
}

std::int64_t parse_bytes(std::string_view text, std::string_view name) {
  const auto [amount, unit_size] = split_unit(text, byte_units, name, "a size in bytes");
  if (amount == "-1" && unit_size == 1)
    return -1;
  const auto bytes = read_number<long double>(amount).value_or(-1) * unit_size;
  if (!(bytes >= 0 && bytes < 0x1p63L))
    throw error(errors::illegal_argument,
                "failed to parse setting [{}] with value [{}] as a size in bytes", name, text);
  return static_cast<std::int64_t>(bytes);
}

std::chrono::nanoseconds parse_duration(std::string_view text, std::string_view name) {
  const auto [amount, unit_size] = split_unit(text, time_units, name, "a time value");
  const auto count = read_number<std::int64_t>(amount);
  if (!count || *count < -1) {
    const std::string_view why = count                         ? "negative durations"
                                 : read_number<double>(amount) ? "fractional time values"
                                                               : "such numbers";
    throw error(
        errors::illegal_argument,
        "failed to parse setting [{}] with value [{}] as a time value: {} are not supported", name,
        text, why);
  }
  return std::chrono::nanoseconds{*count > century / unit_size ? century : *count * unit_size};
}

std::string format_bytes(std::int64_t bytes) {
  return in_largest_unit(bytes, byte_units);
}

std::string format_duration(std::chrono::nanoseconds time) {
  return time.count() == 0 ? "0s" : in_largest_unit(time.count(), time_units);
}

}  // namespace troupe
