#include <algorithm>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/definition.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/mapping/parameters.hpp"

namespace troupe {
namespace {

[[noreturn]] void refuse_parameter(const definition& owner, const json_value& member,
                                   std::string_view path) {
  const std::string_view value = member.is_scalar() ? member.text() : member.raw();
  if (owner.type == root_type)
    throw error{errors::mapper_parsing,
                "Root mapping definition has unsupported parameters:  [{} : {}]", member.key(),
                value};
  if (owner.is_object())
    throw error{errors::mapper_parsing,
                "Mapping definition for [{}] has unsupported parameters:  [{} : {}]", path,
                member.key(), value};
  throw error{errors::mapper_parsing, "unknown parameter [{}] on mapper [{}] of type [{}]",
              member.key(), path, owner.type};
}

void read_parameter(definition& owner, const json_value& member, std::string_view path) {
  const std::vector<parameter>& known = *parameters_of(owner.type);
  const auto found = std::ranges::find(known, member.key(), &parameter::name);
  if (found == known.end())
    refuse_parameter(owner, member, path);
  if (!member.is(json_kind::null))
    owner.parameters.emplace(member.key(), found->canonical(member, path));
  else if (found->fallback != "null")
    throw error{errors::mapper_parsing,
                "[{}] on mapper [{}] of type [{}] must not have a [null] value", member.key(), path,
                owner.type};
}

void read_children(definition& owner, const json_value& children, const std::string& path) {
  if (children.is(json_kind::array) && children.empty())
    return;
  for (const json_value& member : children.as_object()) {
    const std::string_view name = member.key();
    if (owner.type == root_type && is_metadata_field(name.substr(0, name.find('.'))))
      throw error{errors::mapper_parsing, "Field [{}] is defined more than once", name};
    definition child = read_field(member, join_path(path, name));
    if (!owner.is_object() && name.find('.') != std::string_view::npos)
      throw error{errors::mapper_parsing,
                  "Field name [{}] which is a multi field of [{}] cannot contain '.'", name, path};
    if (!owner.is_object() && (child.is_object() || child.type == "alias"))
      throw error{errors::mapper_parsing, "Type [{}] cannot be used in multi field", child.type};
    if (!owner.is_object() && !child.texts("copy_to").empty())
      throw error{errors::illegal_argument,
                  "[copy_to] may not be used to copy from a multi-field: [{}.{}]", path, name};
    add_child(owner, path, name, std::move(child));
  }
}

std::string type_of(const json_value& body, std::string_view path) {
  const json_value* type = body.find("type");
  if (type == nullptr) {
    if (body.find("properties") == nullptr && body.find("enabled") == nullptr)
      throw error{errors::mapper_parsing, "No type specified for field [{}]", path};
    return "object";
  }
  if (is_unsupported_type(type->as_text()))
    throw error{errors::mapper_parsing, "Type [{}] of field [{}] is not supported", type->text(),
                path};
  if (parameters_of(type->as_text()) == nullptr || type->text().starts_with('_'))
    throw error{errors::mapper_parsing, "No handler for type [{}] declared on field [{}]",
                type->text(), path};
  return std::string{type->text()};
}

/// Leaves out a search analyzer that only repeats the one it would fall back to.
void simplify_analyzers(definition& field) {
  const auto repeats = [&field](std::string_view name, std::string_view fallback) {
    return field.has(name) && field.has(fallback) && field.json(name) == field.json(fallback);
  };
  if (repeats("search_quote_analyzer",
              field.has("search_analyzer") ? "search_analyzer" : "analyzer"))
    field.parameters.erase("search_quote_analyzer");
  if (field.has("search_analyzer") && field.json("search_analyzer") != field.json("analyzer"))
    field.parameters.emplace("analyzer", field.json("analyzer"));
  if (!field.has("search_quote_analyzer") && repeats("search_analyzer", "analyzer") &&
      field.text("analyzer") != "default")
    field.parameters.erase("search_analyzer");
}

definition read_metadata(const json_value& body) {
  definition metadata{std::string{body.key()}};
  for (const json_value& member : body.as_object())
    read_parameter(metadata, member, body.key());
  return metadata;
}

}  // namespace

definition read_field(const json_value& body, const std::string& path) {
  if (!body.is(json_kind::object))
    throw error{errors::mapper_parsing,
                "Expected map for property [fields] on field [{}] but got {}", path,
                body.token_name()};
  definition field{type_of(body, path)};
  const bool may_have_children = field.type != "alias" && field.type != "flattened";
  for (const json_value& member : body) {
    if (member.key() == (field.is_object() ? "properties" : "fields") && may_have_children)
      read_children(field, member, path);
    else if (member.key() != "type")
      read_parameter(field, member, path);
  }
  simplify_analyzers(field);
  return field;
}

definition read_definition(const json_value& root) {
  definition whole{std::string{root_type}};
  for (const json_value& member : root.as_object()) {
    if (member.key() == "properties")
      read_children(whole, member, {});
    else if (member.key() == source_type || member.key() == routing_field)
      whole.children.emplace(member.key(), read_metadata(member));
    else
      read_parameter(whole, member, root_type);
  }
  return whole;
}

}  // namespace troupe
