#include "engine/mapping/value_mode.hpp"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

namespace troupe {
namespace {

constexpr auto mode_names = std::to_array<std::string_view>({"min", "max", "sum", "avg", "median"});

__extension__ using wide_integer = __int128;

double sum_of(std::span<const double> values) noexcept {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// Never outside the values, despite rounding, since searches bound it by them.
double mean_of(std::span<const double> values) noexcept {
  const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
  return std::clamp(sum_of(values) / static_cast<double>(values.size()), *least, *greatest);
}

std::int64_t sum_of(std::span<const std::int64_t> values) noexcept {
  using limits = std::numeric_limits<std::int64_t>;
  return static_cast<std::int64_t>(
      std::clamp<wide_integer>(std::accumulate(values.begin(), values.end(), wide_integer{0}),
                               limits::min(), limits::max()));
}

std::int64_t mean_of(std::span<const std::int64_t> values) noexcept {
  const wide_integer count = values.size();
  const wide_integer halves =
      2 * std::accumulate(values.begin(), values.end(), wide_integer{0}) + count;
  return static_cast<std::int64_t>(halves / (2 * count) - (halves % (2 * count) < 0 ? 1 : 0));
}

template <class Number>
Number reduce_numbers(value_mode mode, std::span<Number> values) noexcept {
  if (values.size() == 1)
    return values[0];
  switch (mode) {
    case value_mode::min:
      return *std::min_element(values.begin(), values.end());
    case value_mode::max:
      return *std::max_element(values.begin(), values.end());
    case value_mode::sum:
      return sum_of(values);
    case value_mode::avg:
      return mean_of(values);
    case value_mode::median:
      break;
  }
  std::sort(values.begin(), values.end());
  return mean_of(values.subspan((values.size() - 1) / 2, 2 - values.size() % 2));
}

}  // namespace

std::optional<value_mode> value_mode_named(std::string_view name) noexcept {
  for (std::size_t mode = 0; mode < mode_names.size(); ++mode)
    if (absl::EqualsIgnoreCase({name.data(), name.size()}, mode_names[mode].data()))
      return static_cast<value_mode>(mode);
  return std::nullopt;
}

std::string_view name_of(value_mode mode) noexcept {
  return mode_names[static_cast<std::size_t>(mode)];
}

double reduce(value_mode mode, std::span<double> values) noexcept {
  return reduce_numbers(mode, values);
}

std::int64_t reduce(value_mode mode, std::span<std::int64_t> values) noexcept {
  return reduce_numbers(mode, values);
}

}  // namespace troupe
