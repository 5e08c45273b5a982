#include "engine/base/date_format.hpp"

#include "engine/base/date_pattern.hpp"
#include "engine/base/error.hpp"

namespace troupe {

date_format::date_format(std::string_view name) : name_(name) {
  if (name.starts_with('8'))  // Elasticsearch 6 marked Java patterns so, and mappings still do.
    name.remove_prefix(1);
  try {
    while (true) {
      const std::size_t bar = name.find("||");
      alternatives_.push_back(std::make_shared<date_pattern>(name.substr(0, bar)));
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

std::optional<std::int64_t> date_format::try_parse(std::string_view text,
                                                   const date_defaults& defaults) const {
  for (const auto& pattern : alternatives_)
    if (const auto instant = pattern->parse(text, defaults))
      return instant;
  return std::nullopt;
}

std::int64_t date_format::parse(std::string_view text, const date_defaults& defaults) const {
  if (text.empty())
    throw error{errors::illegal_argument, "cannot parse empty date"};
  if (const auto instant = try_parse(text, defaults))
    return *instant;
  throw error{errors::illegal_argument, "failed to parse date field [{}] with format [{}]",
              text.substr(0, 256), name_};
}

std::string date_format::print(std::int64_t instant, absl::TimeZone zone) const {
  return alternatives_.front()->print(instant, zone);
}

}  // namespace troupe
