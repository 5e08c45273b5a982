#include "engine/base/date_format.hpp"

#include <utility>

#include "engine/base/date_pattern.hpp"
#include "engine/base/error.hpp"

namespace troupe {

precise_instant precise_instant::from_nanos(std::int64_t since_1970) noexcept {
  const auto rest = static_cast<std::int32_t>(since_1970 % nanos_per_milli);
  const int borrowed = rest < 0 ? 1 : 0;
  return {since_1970 / nanos_per_milli - borrowed, rest + borrowed * nanos_per_milli};
}

std::optional<std::int64_t> precise_instant::in_nanos() const noexcept {
  std::int64_t total = 0;
  if (millis < 0 || __builtin_mul_overflow(millis, nanos_per_milli, &total) ||
      __builtin_add_overflow(total, nanos, &total))
    return std::nullopt;
  return total;
}

date_format::date_format(std::string_view name, std::shared_ptr<const date_names> names)
    : name_(name), names_(std::move(names)) {
  if (name.starts_with('8'))  // Elasticsearch 6 marked Java patterns so, and mappings still do.
    name.remove_prefix(1);
  try {
    while (true) {
      const std::size_t bar = name.find("||");
      alternatives_.push_back(std::make_shared<date_pattern>(
          name.substr(0, bar), names_ ? *names_ : date_names::english()));
      if (bar == std::string_view::npos)
        break;
      name.remove_prefix(bar + 2);
    }
  } catch (const error& cause) {
    throw error{errors::illegal_argument, "Invalid format: [{}]: {}", name_, cause.reason()};
  }
}

const date_format& date_format::standard() {
  static const date_format format{default_name};
  return format;
}

std::optional<precise_instant> date_format::read(std::string_view text,
                                                 const date_defaults& defaults) const {
  for (const auto& pattern : alternatives_)
    if (const auto instant = pattern->parse(text, defaults))
      return instant;
  return std::nullopt;
}

std::optional<std::int64_t> date_format::try_parse(std::string_view text,
                                                   const date_defaults& defaults) const {
  const std::optional<precise_instant> instant = read(text, defaults);
  return instant ? std::optional{instant->millis} : std::nullopt;
}

std::int64_t date_format::parse(std::string_view text, const date_defaults& defaults) const {
  return parse_precise(text, defaults).millis;
}

precise_instant date_format::parse_precise(std::string_view text,
                                           const date_defaults& defaults) const {
  if (text.empty())
    throw error{errors::illegal_argument, "cannot parse empty date"};
  if (const auto instant = read(text, defaults))
    return *instant;
  throw error{errors::illegal_argument, "failed to parse date field [{}] with format [{}]",
              text.substr(0, 256), name_};
}

std::int64_t date_format::parse_nanos(std::string_view text, const date_defaults& defaults) const {
  const precise_instant instant = parse_precise(text, defaults);
  if (const auto nanos = instant.in_nanos())
    return *nanos;
  throw error{
      errors::illegal_argument, "date[{}] is {} and cannot be stored in nanosecond resolution",
      text.substr(0, 256),
      instant.millis < 0 ? "before the epoch in 1970" : "after 2262-04-11T23:47:16.854775807"};
}

std::string date_format::print(std::int64_t instant, absl::TimeZone zone) const {
  return alternatives_.front()->print({instant}, zone);
}

std::string date_format::print_nanos(std::int64_t since_1970, absl::TimeZone zone) const {
  return alternatives_.front()->print(precise_instant::from_nanos(since_1970), zone);
}

}  // namespace troupe
