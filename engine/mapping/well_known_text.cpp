#include "engine/mapping/well_known_text.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include <cmath>

#include "engine/base/split.hpp"

namespace troupe {
namespace {

std::string_view trimmed(std::string_view text) noexcept {
  const absl::string_view inner = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {inner.data(), inner.size()};
}

}  // namespace

std::optional<double> read_coordinate(std::string_view text) noexcept {
  double number = 0;
  if (!absl::SimpleAtod({text.data(), text.size()}, &number) || !std::isfinite(number))
    return std::nullopt;
  return number;
}

std::optional<std::vector<double>> read_well_known_text(std::string_view text,
                                                        std::string_view shape, char separator) {
  constexpr std::size_t most_numbers = 4;
  const std::string_view name = trimmed(take_until('(', text));
  text = trimmed(text);
  if (!absl::EqualsIgnoreCase({name.data(), name.size()}, {shape.data(), shape.size()}) ||
      !text.ends_with(')'))
    return std::nullopt;
  text.remove_suffix(1);
  std::vector<double> numbers;
  for (text = trimmed(text); !text.empty(); text = trimmed(text)) {
    const std::optional<double> number = read_coordinate(take_until(separator, text));
    if (!number || numbers.size() == most_numbers)
      return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace troupe
