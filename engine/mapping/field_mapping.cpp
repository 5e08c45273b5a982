#include "engine/mapping/field_mapping.hpp"

#include <algorithm>
#include <array>

#include "engine/mapping/sort_values.hpp"

namespace troupe {
namespace {

constexpr auto type_names = std::to_array<std::string_view>(
    {"keyword", "text",       "byte",         "short",         "integer",
     "long",    "half_float", "float",        "double",        "boolean",
     "date",    "date_nanos", "scaled_float", "unsigned_long", "ip",
     "binary",  "geo_point",  "range",        "completion",    "constant_keyword",
     "_id",     "_index"});

}  // namespace

std::string_view name_of(field_type type) noexcept {
  return type_names[static_cast<std::size_t>(type)];
}

std::optional<field_type> field_type_named(std::string_view name) noexcept {
  const auto* found = std::ranges::find(type_names, name);
  if (found == type_names.end() || name.starts_with('_'))
    return std::nullopt;
  return static_cast<field_type>(found - type_names.begin());
}

}  // namespace troupe
