#pragma once

#include <absl/functional/function_ref.h>

#include <string_view>
#include <vector>

namespace troupe {

class json_value;

/// Visits in order the values at the dotted `path` in `object`, and in place of an array its
/// elements. A member whose dotted key leads past the path comes whole, with the rest of its key.
void for_each_at(const json_value& object, std::string_view path,
                 absl::FunctionRef<void(const json_value&, std::string_view rest_of_key)> visit);

/// The part of `path` that follows `outer`, which may be the empty path of the root. Empty unless
/// it lies below that.
[[nodiscard]] constexpr std::string_view path_below(std::string_view outer,
                                                    std::string_view path) noexcept {
  if (outer.empty())
    return path;
  const bool is_below =
      path.size() > outer.size() && path[outer.size()] == '.' && path.starts_with(outer);
  return is_below ? path.substr(outer.size() + 1) : std::string_view{};
}

/// The scalars other than null at a dotted path of a source, in the order written. Arrays are
/// looked into, and names with dots count as paths.
[[nodiscard]] std::vector<const json_value*> scalars_at(const json_value& source,
                                                        std::string_view path);

}  // namespace troupe
