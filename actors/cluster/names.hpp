#pragma once

#include <string_view>
#include <vector>

#include "engine/base/error.hpp"

namespace troupe {

[[nodiscard]] error invalid_index_name(std::string_view name, std::string_view why);
[[nodiscard]] error invalid_alias_name(std::string_view name, std::string_view why);

// These throw the errors above for a name that Elasticsearch would refuse.
void check_index_name(std::string_view name);
void check_alias_name(std::string_view name);

/// The items of a list with `separator` between them. Empty items are left out.
[[nodiscard]] std::vector<std::string_view> split_list(std::string_view list, char separator = ',');

[[nodiscard]] inline bool is_pattern(std::string_view name) noexcept {
  return name.find('*') != std::string_view::npos;
}

}  // namespace troupe
