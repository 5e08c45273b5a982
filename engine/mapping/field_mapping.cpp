#include "engine/mapping/field_mapping.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/mapping/sort_values.hpp"

namespace troupe {
namespace {

constexpr auto type_names = std::to_array<std::string_view>(
    {"keyword", "text",       "byte",         "short",         "integer",
     "long",    "half_float", "float",        "double",        "boolean",
     "date",    "date_nanos", "scaled_float", "unsigned_long", "ip",
     "binary",  "geo_point",  "range",        "completion",    "constant_keyword",
     "_id",     "_index"});

/// The types of mappings that are another type with some difference.
constexpr auto variants = std::to_array<std::pair<std::string_view, field_type>>({
    {"date_range", field_type::range},
    {"double_range", field_type::range},
    {"flattened", field_type::keyword},
    {"float_range", field_type::range},
    {"integer_range", field_type::range},
    {"ip_range", field_type::range},
    {"long_range", field_type::range},
    {"match_only_text", field_type::text},
    {"search_as_you_type", field_type::text},
    {"token_count", field_type::int32},
    {"wildcard", field_type::keyword},
});

}  // namespace

std::string_view name_of(field_type type) noexcept {
  return type_names[static_cast<std::size_t>(type)];
}

std::optional<field_type> field_type_named(std::string_view name) noexcept {
  for (const auto& [variant, type] : variants)
    if (variant == name)
      return type;
  const auto* found = std::ranges::find(type_names, name);
  if (found == type_names.end() || name.starts_with('_') || name == "range")
    return std::nullopt;
  return static_cast<field_type>(found - type_names.begin());
}

}  // namespace troupe
