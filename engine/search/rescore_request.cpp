#include "engine/search/rescore_request.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"

namespace troupe {
namespace {

constexpr error_kind named_object_not_found{"named_object_not_found_exception", 400};

/// Each is a query of its own, which every shard must plan.
constexpr std::size_t max_rescorers = 64;

rescore_request::mode read_mode(const json_value& option) {
  constexpr auto names =
      std::to_array<std::string_view>({"total", "multiply", "avg", "max", "min"});
  const auto* found =
      std::find(names.begin(), names.end(), absl::AsciiStrToLower(std::string{option.as_text()}));
  if (found == names.end())
    throw error{errors::malformed_json, "[query] failed to parse field [score_mode]"}.caused_by(
        error{errors::illegal_argument, "illegal score_mode [{}]", option.as_text()});
  return static_cast<rescore_request::mode>(found - names.begin());
}

float read_weight(const json_value& option) {
  const auto weight = static_cast<float>(option.as_double());
  if (!std::isfinite(weight))
    throw error{errors::illegal_argument, "[{}] must be a finite number", option.key()};
  return weight;
}

void read_query_rescorer(const json_value& body, rescore_request& request) {
  for (const json_value& option : body) {
    if (option.key() == "rescore_query")
      request.rescore_query = &option;
    else if (option.key() == "query_weight")
      request.query_weight = read_weight(option);
    else if (option.key() == "rescore_query_weight")
      request.rescore_query_weight = read_weight(option);
    else if (option.key() == "score_mode")
      request.score_mode = read_mode(option);
    else
      throw error{errors::malformed_json, "[query] unknown field [{}]", option.key()};
  }
  if (request.rescore_query == nullptr)
    throw error{errors::illegal_argument, "rescore_query cannot be null"};
}

std::uint32_t read_window(const json_value& option) {
  const std::int64_t size = option.as_integer();
  if (size < 0 || size > std::numeric_limits<std::int32_t>::max())
    throw error{errors::illegal_argument, "[window_size] must be from 0 to 2147483647, but is [{}]",
                size};
  return static_cast<std::uint32_t>(size);
}

rescore_request read_rescorer(const json_value& body) {
  rescore_request request;
  for (const json_value& option : body.as_object()) {
    if (option.is(json_kind::object) && option.key() == "query")
      read_query_rescorer(option, request);
    else if (option.is(json_kind::object))
      throw error{named_object_not_found, "unknown field [{}]", option.key()};
    else if (!option.is_scalar() || option.is(json_kind::null))
      throw error{errors::parsing, "unexpected token [{}] after [{}]", option.token_name(),
                  option.key()};
    else if (option.key() == "window_size")
      request.window_size = read_window(option);
    else
      throw error{errors::parsing, "rescore doesn't support [{}]", option.key()};
  }
  if (request.rescore_query == nullptr)
    throw error{errors::parsing, "missing rescore type"};
  return request;
}

}  // namespace

std::vector<rescore_request> parse_rescore(const json_value& section) {
  if (!section.is(json_kind::array))
    return {read_rescorer(section)};
  if (section.size() > max_rescorers)
    throw error{errors::illegal_argument, "a search may have at most [{}] rescorers, but has [{}]",
                max_rescorers, section.size()};
  std::vector<rescore_request> requests;
  for (const json_value& each : section)
    requests.push_back(read_rescorer(each));
  return requests;
}

std::uint32_t widest_window(std::span<const rescore_request> requests) noexcept {
  std::uint32_t widest = 0;
  for (const rescore_request& each : requests)
    widest = std::max(widest, each.window_size);
  return widest;
}

}  // namespace troupe
