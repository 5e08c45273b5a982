#include "engine/phases/collapse.hpp"

#include <absl/strings/numbers.h>

#include "engine/base/json_writer.hpp"
#include "engine/base/message.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/phases/sort_column.hpp"

namespace troupe {
namespace {

bool is_groupable(const field_mapping& field) noexcept {
  if (field.type == field_type::keyword)
    return field.term_prefix.empty();
  return is_integral(field.type) || is_real(field.type) || field.type == field_type::uint64;
}

query has_group_value(const field_mapping& field, std::string_view value) {
  const auto has_key = [&field](std::int64_t key) {
    return query{number_query{&field, {{key, key}}}};
  };
  const absl::string_view text{value.data(), value.size()};
  if (field.type == field_type::keyword)
    return {term_query{&field, std::string{value}}};
  if (std::int64_t integer = 0; is_integral(field.type) && absl::SimpleAtoi(text, &integer))
    return has_key(integer);
  if (std::uint64_t number = 0; field.type == field_type::uint64 && absl::SimpleAtoi(text, &number))
    return has_key(unsigned_key(number));
  if (double real = 0; is_real(field.type) && absl::SimpleAtod(text, &real))
    return has_key(field.type == field_type::float64 ? double_key(real)
                                                     : float_key(static_cast<float>(real)));
  return {match_none_query{}};  // The value came from an index in which the field has another type.
}

}  // namespace

const field_mapping& collapse_field(const mapping& fields, std::string_view name) {
  const field_mapping* field = fields.find(name);
  if (field == nullptr)
    throw error{errors::illegal_argument, "no mapping found for `{}` in order to collapse on",
                name};
  if (!is_groupable(*field))
    throw error{errors::illegal_argument,
                "unknown type for collapse field `{}`, only keywords and numbers are accepted",
                name};
  if (!field->doc_values)
    throw error{errors::illegal_argument, "cannot collapse on field `{}` without `doc_values`",
                name};
  return *field;
}

sort_value group_as_text(const field_mapping& field, const sort_value& group) {
  const auto* key = std::get_if<std::int64_t>(&group);
  if (key == nullptr)
    return group;
  if (field.type == field_type::uint64)
    return std::to_string(unsigned_of_key(*key));
  return is_real(field.type) ? java_spelling(number_of_key(field.type, *key))
                             : std::to_string(*key);
}

void write_groups(schema::Terms::Builder out, const field_mapping& field,
                  const std::vector<sort_value>& groups) {
  std::vector<sort_value> texts;
  texts.reserve(groups.size());
  for (const sort_value& group : groups)
    texts.push_back(group_as_text(field, group));
  write_terms(out, {.values = texts, .first = 0, .stride = 1});
}

std::string group_as_json(const field_mapping& field, const sort_value& group) {
  if (std::holds_alternative<std::int64_t>(group))
    return std::get<std::string>(group_as_text(field, group));
  std::string json;
  if (const auto* term = std::get_if<std::string>(&group))
    json_writer{json}.string(*term);
  return json;
}

query within_group(const field_mapping& field, schema::Target::Group::Reader group, query wanted) {
  bool_query narrowed;
  narrowed.must.push_back(std::move(wanted));
  if (group.getMissing())
    narrowed.must_not.push_back({exists_query{&field}});
  else
    narrowed.filter.push_back(has_group_value(field, as_view(group.getValue())));
  return {std::move(narrowed)};
}

}  // namespace troupe
