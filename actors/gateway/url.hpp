#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/gateway/request.hpp"

namespace troupe {

/// A request's target, decoded piece by piece, so that `%2F` stays inside its segment.
struct url {
  /// Throws `errors::illegal_argument` for a bad escape, or text that is not UTF-8.
  explicit url(std::string_view target);

  /// Still encoded.
  std::string_view path;
  std::vector<std::string> segments;
  request::parameter_list parameters;
};

/// Escapes all but the characters that a path segment may hold as they are.
[[nodiscard]] std::string percent_encode(std::string_view text);

}  // namespace troupe
