#include <absl/strings/ascii.h>

#include <string>
#include <vector>

#include "engine/base/automaton.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/source_path.hpp"
#include "engine/query/field_queries.hpp"
#include "engine/query/pattern_queries.hpp"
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

/// The values at a path of a stored document. None if there is no such document.
std::vector<operand> looked_up(query_reader& reader, const json_value& options) {
  for (const json_value& option : options)
    if (const std::string_view key = option.key();
        key != "index" && key != "id" && key != "path" && key != "routing")
      throw error{errors::malformed_json, "[terms_lookup] unknown field [{}]", key};
  const auto required = [&options](std::string_view name) {
    const json_value* option = options.find(name);
    if (option == nullptr || option->as_text().empty())
      throw error{errors::illegal_argument, "Required [{}]", name};
    return std::string{option->text()};
  };
  const json_value* routing = options.find("routing");
  const std::string path = required("path");
  const json_value* source =
      reader.look_up({required("index"), required("id"),
                      std::string{routing == nullptr ? "" : routing->as_text()}});
  std::vector<operand> values;
  if (source != nullptr)
    for (const json_value* value : scalars_at(*source, path))
      values.push_back(operand::from(*value));
  return values;
}

struct term_request {
  const json_value* value = nullptr;
  bool ignores_case = false;
  float boost = 1;
};

term_request read_term_request(query_reader& reader, const json_value& target) {
  if (!target.is(json_kind::object))
    return {&target};
  term_request request;
  for (const json_value& option : target) {
    if (option.key() == "value" || option.key() == "term")
      request.value = &option;
    else if (option.key() == "case_insensitive")
      request.ignores_case = option.as_bool();
    else
      reader.read_common_option("term", option, request.boost);
  }
  return request;
}

std::string lowered(std::string_view text) {
  return absl::AsciiStrToLower({text.data(), text.size()});
}

/// Takes ASCII letters of either case as equal. The score is constant.
query equal_ignoring_case(query_reader& reader, const field_mapping& field, std::string_view text) {
  require_searchable(field);
  if (is_constant(field.type)) {
    const auto constant = constant_of(field, reader.context());
    const bool matches = constant && matches_wildcard(lowered(text), lowered(*constant));
    return matches ? query{match_all_query{}} : query{};
  }
  if (field.type != field_type::text && field.type != field_type::keyword &&
      field.type != field_type::id)
    throw error{errors::query_shard,
                "[{}] field which is of type [{}], does not support case insensitive term queries",
                field.name, field.type_name};
  std::string term = parse_term(field, text);
  if (term.size() > max_term_bytes)
    return {};
  const automaton_options options{.case_insensitive = true, .max_states = max_term_bytes + 2};
  auto accepted = admit(reader, automaton::from_text(term, options));
  return {
      pattern_query{&field, pattern_query::syntax::wildcard, std::move(term), std::move(accepted)}};
}

}  // namespace

query read_term(query_reader& reader, const json_value& body) {
  const json_value& target = only_field(body);
  const term_request request = read_term_request(reader, target);
  if (request.value == nullptr || request.value->is(json_kind::null))
    throw error{errors::illegal_argument, "value cannot be null"};
  if (request.value->is(json_kind::array))
    throw error{errors::parsing, "[term] query does not support array of values"};
  const operand wanted = operand::from(*request.value);
  const field_mapping* field = reader.find(target.key());
  if (field == nullptr)
    return {};
  const auto build = [&] {
    return request.ignores_case ? equal_ignoring_case(reader, *field, wanted.text)
                                : equal_to(*field, wanted, reader.context());
  };
  return boosted(reader.on_index(build), request.boost);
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
  const std::vector<operand> values =
      target->is(json_kind::object) ? looked_up(reader, *target) : operands_of("terms", *target);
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
  return boosted(has_value_under(reader, name), boost);
}

}  // namespace troupe
