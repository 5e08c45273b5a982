#include <string>
#include <vector>

#include "engine/query/field_queries.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

std::vector<operand> operands_of(std::string_view type, const json_value& list) {
  std::vector<operand> values;
  values.reserve(list.size());
  for (const json_value& value : list) {
    if (value.is(json_kind::null))
      throw error{errors::parsing, "No value specified for {} query", type};
    values.push_back(operand::from(value));
  }
  return values;
}

/// Reads the long form, `{"value":…}`. Null if that is missing.
const json_value* read_term_options(query_reader& reader, const json_value& options, float& boost) {
  const json_value* value = nullptr;
  for (const json_value& option : options) {
    if (option.key() == "value" || option.key() == "term")
      value = &option;
    else if (option.key() != "case_insensitive")
      reader.read_common_option("term", option, boost);
    else if (option.as_bool())
      refuse_for_now("term", option.key());
  }
  return value;
}

}  // namespace

query read_term(query_reader& reader, const json_value& body) {
  const json_value& target = only_field(body);
  float boost = 1;
  const json_value* value =
      target.is(json_kind::object) ? read_term_options(reader, target, boost) : &target;
  if (value == nullptr || value->is(json_kind::null))
    throw error{errors::illegal_argument, "value cannot be null"};
  if (value->is(json_kind::array))
    throw error{errors::parsing, "[term] query does not support array of values"};
  const operand wanted = operand::from(*value);
  const field_mapping* field = reader.find(target.key());
  if (field == nullptr)
    return {};
  return boosted(reader.on_index([&] { return equal_to(*field, wanted, reader.context()); }),
                 boost);
}

query read_terms(query_reader& reader, const json_value& body) {
  const json_value* target = nullptr;
  float boost = 1;
  for (const json_value& member : body) {
    if (member.is_scalar())
      reader.read_common_option("terms", member, boost);
    else if (target != nullptr)
      throw error{errors::parsing, "[terms] query does not support multiple fields"};
    else
      target = &member;
  }
  if (target == nullptr)
    throw error{errors::parsing,
                "[terms] query requires a field name, followed by array of terms or a document "
                "lookup specification"};
  if (target->is(json_kind::object))
    refuse_for_now("terms", "terms lookup");
  const std::vector<operand> values = operands_of("terms", *target);
  const field_mapping* field = reader.find(target->key());
  if (field == nullptr || values.empty())
    return {};
  const auto build = [&] {
    if (const std::size_t limit =
            reader.fields()->index_settings().integer("index.max_terms_count", 65536);
        values.size() > limit)
      throw error{errors::illegal_argument,
                  "The number of terms [{}] used in the Terms Query request has exceeded the "
                  "allowed maximum of [{}]. This maximum can be set by changing the "
                  "[index.max_terms_count] index level setting.",
                  values.size(), limit};
    return equal_to_any(*field, values, reader.context());
  };
  return boosted(reader.on_index(build), boost);
}

query read_ids(query_reader& reader, const json_value& body) {
  std::vector<operand> ids;
  float boost = 1;
  for (const json_value& option : body) {
    if (option.key() != "values")
      reader.read_common_option("ids", option, boost);
    else if (option.is(json_kind::string))
      ids = {operand::from(option)};
    else
      ids = operands_of("ids", option.as_array());
  }
  const field_mapping* field = reader.find(id_field);
  return field == nullptr ? query{} : boosted(equal_to_any(*field, ids, reader.context()), boost);
}

query read_exists(query_reader& reader, const json_value& body) {
  std::string_view name;
  float boost = 1;
  for (const json_value& option : body) {
    if (option.key() == "field")
      name = option.as_text();
    else
      reader.read_common_option("exists", option, boost);
  }
  if (name.empty())
    throw error{errors::parsing, "[exists] must be provided with a [field]"};
  if (reader.fields() == nullptr)
    return {};
  if (name == "_source")
    throw error{errors::query_shard, "The _source field is not searchable"};
  if (const field_mapping* field = reader.find(name))
    return boosted(has_value(*field), boost);
  std::vector<const field_mapping*> fields = reader.fields()->matching(name);
  if (fields.empty())
    fields = reader.fields()->matching(std::string{name} + ".*");
  reader.count_clauses(fields.size());
  std::vector<query> alternatives;
  alternatives.reserve(fields.size());
  for (const field_mapping* field : fields)
    alternatives.push_back(has_value(*field));
  return boosted(any_of(std::move(alternatives)), boost);
}

}  // namespace troupe
