#include <absl/strings/ascii.h>

#include "engine/base/time_zone.hpp"
#include "engine/query/field_queries.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

std::optional<operand> bound_of(const json_value& value) {
  if (value.is(json_kind::null))
    return std::nullopt;
  return operand::from(value);
}

range_relation_query::relation relation_of(const json_value& option) {
  using relation = range_relation_query::relation;
  std::string name{option.as_text()};
  absl::AsciiStrToLower(&name);
  if (name == "contains" || name == "within")
    return name == "contains" ? relation::contains : relation::within;
  if (name != "intersects")
    throw error{errors::illegal_argument, "[range] query does not support relation [{}]",
                option.text()};
  return relation::intersects;
}

/// False if the option is not one of a range's own.
bool read_range_option(const json_value& option, value_range& range) {
  const std::string_view key = option.key();
  if (key == "gt" || key == "gte")
    range.lower = {bound_of(option), key == "gte"};
  else if (key == "lt" || key == "lte")
    range.upper = {bound_of(option), key == "lte"};
  else if (key == "from" || key == "to")
    (key == "from" ? range.lower : range.upper).value = bound_of(option);
  else if (key == "include_lower" || key == "include_upper")
    (key == "include_lower" ? range.lower : range.upper).inclusive = option.as_bool();
  else if (key == "format")
    range.format.emplace(option.as_text());
  else if (key == "time_zone")
    range.zone = parse_time_zone(option.as_text());
  else if (key == "relation")
    range.relation = relation_of(option);
  else
    return false;
  return true;
}

}  // namespace

query read_range(query_reader& reader, const json_value& body) {
  const json_value& target = only_field(body);
  if (!target.is(json_kind::object))
    throw error{errors::parsing, "[range] query does not support [{}]", target.key()};
  value_range range;
  float boost = 1;
  for (const json_value& option : target)
    if (!read_range_option(option, range))
      reader.read_common_option("range", option, boost);
  const field_mapping* field = reader.find(target.key());
  if (field == nullptr)
    return {};
  if (range.format && field->format)
    range.format = field->format->respelled(range.format->name());
  return boosted(reader.on_index([&] { return within(*field, range, reader.context()); }), boost);
}

}  // namespace troupe
