#include "engine/phases/sort_request.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <memory>
#include <string>

#include "engine/base/error.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/query/geo/geo_options.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/sort_derivation.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_origins = 256;
constexpr std::size_t max_nested_levels = 20;

std::string lowercase(const json_value& value) {
  std::string text{value.as_text()};
  absl::AsciiStrToLower(&text);
  return text;
}

[[noreturn]] void refuse_value(const json_value& option, std::string_view allowed) {
  throw error{errors::malformed_json, "[field_sort] failed to parse field [{}]", option.key()}
      .caused_by({errors::illegal_argument, "invalid value for [{}], must be [{}], got {}",
                  option.key(), allowed, option.text()});
}

bool read_descending(const json_value& order) {
  const std::string name = lowercase(order);
  if (name != "asc" && name != "desc")
    throw error{errors::illegal_argument, "Unknown SortOrder [{}], must be [asc] or [desc]",
                order.text()};
  return name == "desc";
}

value_mode read_mode(const json_value& option) {
  const std::optional<value_mode> mode = value_mode_named(option.as_text());
  if (!mode)
    refuse_value(option, "min, max, sum, avg, median");
  return *mode;
}

field_type read_numeric_type(const json_value& option) {
  const std::string name = lowercase(option);
  if (name == "long")
    return field_type::int64;
  if (name == "double")
    return field_type::float64;
  if (name == "date_nanos")
    return field_type::date_nanos;
  if (name != "date")
    refuse_value(option, "long, double, date, date_nanos");
  return field_type::date;
}

void read_missing(const json_value& missing, sort_request& key) {
  if (missing.is(json_kind::null))
    return;
  key.missing_first = missing.as_text() == "_first";
  if (!key.missing_first && missing.text() != "_last")
    key.missing = &missing;
}

const json_value* checked_filter(const json_value& filter) {
  check_query(filter);
  return &filter;
}

void read_nested(const json_value& given, std::vector<nested_sort_request>& levels) {
  if (levels.size() == max_nested_levels)
    throw error{errors::illegal_argument, "a sort takes at most [{}] levels of [nested]",
                max_nested_levels};
  nested_sort_request& level = levels.emplace_back();
  for (const json_value& option : given.as_object()) {
    const std::string_view name = option.key();
    if (name == "path")
      level.path = option.as_text();
    else if (name == "filter")
      level.filter = checked_filter(option);
    else if (name == "max_children" && levels.size() > 1)
      throw error{errors::query_shard,
                  "max_children is only supported on top level of nested sort"};
    else if (name == "max_children")
      level.max_children =
          static_cast<std::uint32_t>(std::clamp<std::int64_t>(option.as_integer(), 0, no_doc));
    else if (name != "nested")
      throw error{errors::illegal_argument, "malformed nested sort format, unknown field name [{}]",
                  name};
  }
  if (const json_value* inner = given.find("nested"))
    read_nested(*inner, levels);
}

/// False if the option is not about nested documents. OpenSearch still takes the two older ones.
bool read_nested_option(const json_value& option, sort_request& key) {
  if (option.key() == "nested") {
    read_nested(option, key.nested);
    return true;
  }
  if (option.key() != "nested_path" && option.key() != "nested_filter")
    return false;
  key.nested.resize(1);
  if (option.key() == "nested_path")
    key.nested[0].path = option.as_text();
  else
    key.nested[0].filter = checked_filter(option);
  return true;
}

void read_origins(const json_value& given, sort_request& key, std::vector<geo_point>& origins) {
  if (!key.field.empty())
    throw error{errors::parsing, "Trying to reset fieldName to [{}], already set to [{}].",
                given.key(), key.field};
  key.field = given.key();
  if (is_one_point(given))
    origins.push_back(parse_geo_point(given));
  else if (given.size() > max_origins)
    throw error{errors::illegal_argument, "[_geo_distance] takes at most [{}] points", max_origins};
  else
    for (const json_value& point : given)
      origins.push_back(parse_geo_point(point));
}

geo_point validated(geo_point origin, geo_validation validation, std::string_view field) {
  if (validation == geo_validation::strict)
    require_valid(origin, fmt::format("[GeoDistanceSort] for field [{}].", field));
  return validation == geo_validation::coerce ? normalized(origin) : origin;
}

void read_distance(const json_value& options, sort_request& key) {
  distance_measure measure;
  std::vector<geo_point> origins;
  geo_validation validation = geo_validation::strict;
  key.field = {};
  for (const json_value& option : options.as_object()) {
    const std::string_view name = option.is_scalar() ? option.key() : std::string_view{};
    if (name == "order")
      key.descending = read_descending(option);
    else if (name == "unit")
      measure.unit_meters = parse_distance_unit(option.as_text());
    else if (name == "distance_type")
      measure.on_plane = read_is_plane(option);
    else if (name == "validation_method")
      validation = read_geo_validation(option);
    else if (name == "mode" || name == "sort_mode")
      key.mode = read_mode(option);
    else if (name == "ignore_unmapped")
      key.unmapped_type = option.as_bool() ? name_of(field_type::geo_point) : std::string_view{};
    else if (!read_nested_option(option, key))
      read_origins(option, key, origins);
  }
  if (origins.empty())
    throw error{errors::illegal_argument, "Geo distance sorting needs at least one point."};
  if (key.mode == value_mode::sum)
    throw error{errors::illegal_argument,
                "sort_mode [sum] isn't supported for sorting by geo distance"};
  for (const geo_point origin : origins)
    measure.origins.emplace_back(validated(origin, validation, key.field));
  // Elasticsearch leaves the plainest sort to Lucene, which measures only arcs.
  if (origins.size() == 1 && measure.unit_meters == 1 && !key.descending && key.nested.empty() &&
      key.mode.value_or(value_mode::min) == value_mode::min)
    measure.on_plane = false;
  key.distance = std::make_shared<const distance_measure>(std::move(measure));
}

void read_option(const json_value& option, sort_request& key) {
  const std::string_view name = option.key();
  if (name == "order")
    key.descending = read_descending(option);
  else if (key.by == sort_key::source::score)
    throw error{errors::malformed_json, "[_score] unknown field [{}]", name};
  else if (name == "missing")
    read_missing(option, key);
  else if (name == "mode")
    key.mode = read_mode(option);
  else if (name == "unmapped_type")
    key.unmapped_type = option.as_text();
  else if (name == "numeric_type")
    key.numeric_type = read_numeric_type(option);
  else if (name == "format")
    key.format.emplace(option.as_text());
  else if (!read_nested_option(option, key))
    throw error{errors::malformed_json, "[field_sort] unknown field [{}]", name};
}

sort_request& add_key(std::string_view name, std::vector<sort_request>& keys) {
  if (keys.size() == sort_request::max_keys)
    throw error{errors::illegal_argument, "[sort] takes at most [{}] keys", sort_request::max_keys};
  if (name == "_script")
    throw error{errors::illegal_argument,
                "sorting by [_script] is not supported: Troupe runs no scripts"};
  if (name == "_shard_doc")
    return keys.emplace_back(sort_request{.by = sort_key::source::doc, .is_shard_doc = true});
  if (name == "_score")
    return keys.emplace_back(sort_request{.by = sort_key::source::score, .descending = true});
  if (name == "_doc")
    return keys.emplace_back(sort_request{.by = sort_key::source::doc});
  return keys.emplace_back(sort_request{.field = name});
}

/// Reads `"price"`, `{"price": "desc"}` or `{"price": {"order": "desc"}}`.
void read_clause(const json_value& clause, std::vector<sort_request>& keys) {
  if (clause.is(json_kind::string)) {
    add_key(clause.text(), keys);
    return;
  }
  if (!clause.is(json_kind::object))
    throw error{errors::illegal_argument,
                "malformed sort format, within the sort array, an object, or an actual string are "
                "allowed"};
  for (const json_value& member : clause) {
    sort_request& key = add_key(member.key(), keys);
    if (member.key() == "_geo_distance" || member.key() == "_geoDistance")
      read_distance(member, key);
    else if (member.is(json_kind::string))
      key.descending = read_descending(member);
    else
      for (const json_value& option : member.as_object())
        read_option(option, key);
  }
}

}  // namespace

void parse_sort(const json_value& sort, std::vector<sort_request>& keys) {
  if (!sort.is(json_kind::array))
    return read_clause(sort, keys);
  for (const json_value& clause : sort)
    read_clause(clause, keys);
}

}  // namespace troupe
