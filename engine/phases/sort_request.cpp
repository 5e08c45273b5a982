#include "engine/phases/sort_request.hpp"

#include <absl/strings/ascii.h>

#include <string>

#include "engine/base/error.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {
namespace {

std::string lowercase(const json_value& value) {
  std::string text{value.as_text()};
  absl::AsciiStrToLower(&text);
  return text;
}

[[noreturn]] void refuse_unsupported(const json_value& option) {
  throw error{errors::illegal_argument, "[{}] [{}] of a sort is not supported yet", option.key(),
              option.raw()};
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

bool read_use_greatest(const json_value& mode) {
  const std::string name = lowercase(mode);
  if (name == "sum" || name == "avg" || name == "median")
    refuse_unsupported(mode);
  if (name != "min" && name != "max")
    refuse_value(mode, "min, max, sum, avg, median");
  return name == "max";
}

field_type read_numeric_type(const json_value& option) {
  const std::string name = lowercase(option);
  if (name == "long")
    return field_type::int64;
  if (name == "double")
    return field_type::float64;
  if (name == "date_nanos")
    refuse_unsupported(option);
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

void read_option(const json_value& option, sort_request& key) {
  const std::string_view name = option.key();
  if (name == "order")
    key.descending = read_descending(option);
  else if (key.by == sort_key::source::score)
    throw error{errors::malformed_json, "[_score] unknown field [{}]", name};
  else if (name == "missing")
    read_missing(option, key);
  else if (name == "mode")
    key.use_greatest = read_use_greatest(option);
  else if (name == "unmapped_type")
    key.unmapped_type = option.as_text();
  else if (name == "numeric_type")
    key.numeric_type = read_numeric_type(option);
  else if (name == "format")
    key.format.emplace(option.as_text());
  else if (name == "nested" || name == "nested_path" || name == "nested_filter")
    refuse_unsupported(option);
  else
    throw error{errors::malformed_json, "[field_sort] unknown field [{}]", name};
}

sort_request& add_key(std::string_view name, std::vector<sort_request>& keys) {
  if (keys.size() == sort_request::max_keys)
    throw error{errors::illegal_argument, "[sort] takes at most [{}] keys", sort_request::max_keys};
  if (name == "_script" || name == "_geo_distance" || name == "_geoDistance")
    throw error{errors::illegal_argument, "sorting by [{}] is not supported yet", name};
  if (name == "_shard_doc")
    throw validation_failure("[_shard_doc] sort field cannot be used without [point in time]");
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
    if (member.is(json_kind::string))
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
