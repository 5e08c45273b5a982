#include "engine/mapping/definition.hpp"

#include <algorithm>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/parameters.hpp"

namespace troupe {
namespace {

constexpr error_kind mapper_error{"mapper_exception", 500};

std::string_view value_of(const definition& owner, const parameter& wanted) {
  const auto given = owner.parameters.find(wanted.name);
  return given == owner.parameters.end() ? wanted.fallback : given->second;
}

std::string_view unquoted(std::string_view json) noexcept {
  return json.starts_with('"') ? json.substr(1, json.size() - 2) : json;
}

void require_same_kind(const definition& base, const definition& update, std::string_view path) {
  if (base.type == update.type)
    return;
  if (base.is_object() != update.is_object())
    throw error{errors::illegal_argument,
                "can't merge a non object mapping [{}] with an object mapping", path};
  if (base.is_object())
    throw error{errors::illegal_argument,
                "can't merge a non-nested mapping [{}] with a nested mapping", path};
  throw error{errors::illegal_argument, "mapper [{}] cannot be changed from type [{}] to [{}]",
              path, base.type, update.type};
}

/// An object keeps the parameters that the update leaves out.
void merge_object_parameters(definition& base, const definition& update, std::string_view path) {
  for (const parameter& each : *parameters_of(base.type)) {
    if (!update.has(each.name))
      continue;
    if (each.update == parameter::change::never && value_of(base, each) != value_of(update, each))
      throw error{mapper_error, "the [{}] parameter can't be updated for the object mapping [{}]",
                  each.name, path.empty() ? root_type : path};
    base.parameters[std::string{each.name}] = value_of(update, each);
  }
}

/// A field's parameters go back to their defaults if the update leaves them out.
void merge_field_parameters(definition& base, const definition& update, std::string_view path) {
  std::string conflicts;
  for (const parameter& each : *parameters_of(base.type)) {
    const std::string_view before = value_of(base, each);
    const std::string_view after = value_of(update, each);
    const bool allowed = each.update == parameter::change::freely ||
                         (each.update == parameter::change::to_false && after == "false") ||
                         (each.update == parameter::change::once && before == "null");
    if (before != after && !allowed)
      conflicts += fmt::format("\n\tCannot update parameter [{}] from [{}] to [{}]", each.name,
                               unquoted(before), unquoted(after));
  }
  if (!conflicts.empty())
    throw error{errors::illegal_argument, "Mapper for [{}] conflicts with existing mapper:{}", path,
                conflicts};
  base.parameters = update.parameters;
}

void require_valid_name(std::string_view parent_path, std::string_view name) {
  if (name.empty())
    throw error{errors::illegal_argument, "field name cannot be an empty string"};
  if (name.find_first_not_of(" \t\r\n") == std::string_view::npos)
    throw error{errors::illegal_argument, "field name cannot contain only whitespace: ['{}']",
                join_path(parent_path, name)};
}

bool is_printed(const definition& owner, const parameter& each) {
  return value_of(owner, each) != each.fallback || each.printed == parameter::printing::always ||
         (each.printed == parameter::printing::if_given && owner.has(each.name));
}

/// A search analyzer that was not given is the one before it in this order.
std::string_view effective_value(const definition& owner, const parameter& each) {
  if (owner.has(each.name) || !each.name.starts_with("search_"))
    return value_of(owner, each);
  return owner.json(owner.has("search_analyzer") ? "search_analyzer" : "analyzer");
}

bool is_empty_metadata(const definition& child) {
  return std::ranges::none_of(*parameters_of(child.type),
                              [&](const parameter& each) { return is_printed(child, each); });
}

}  // namespace

bool definition::is_object() const noexcept {
  return type == "object" || type == "nested" || type == root_type;
}

std::string_view definition::json(std::string_view name) const {
  const std::vector<parameter>& known = *parameters_of(type);
  const auto found = std::ranges::find(known, name, &parameter::name);
  const std::string_view value = found == known.end() ? "null" : value_of(*this, *found);
  return value == "null" ? std::string_view{} : value;
}

std::uint32_t definition::count(std::string_view name) const {
  return static_cast<std::uint32_t>(std::stoul(std::string{json(name)}));
}

std::string definition::text(std::string_view name) const {
  const std::vector<std::string> values = texts(name);
  return values.empty() ? std::string{} : values.front();
}

std::vector<std::string> definition::texts(std::string_view name) const {
  const std::string_view value = json(name);
  return value.empty() ? std::vector<std::string>{} : json_document{value}.root().as_texts();
}

std::string join_path(std::string_view parent, std::string_view name) {
  return parent.empty() ? std::string{name} : fmt::format("{}.{}", parent, name);
}

void merge_definition(definition& base, const definition& update, std::string_view path) {
  require_same_kind(base, update, path);
  if (base.is_object())
    merge_object_parameters(base, update, path);
  else
    merge_field_parameters(base, update, path);
  for (const auto& [name, child] : update.children) {
    const auto [existing, added] = base.children.try_emplace(name, child);
    if (!added)
      merge_definition(existing->second, child, join_path(path, name));
  }
}

void require_shallow(std::string_view path) {
  if (std::ranges::count(path, '.') >= std::ptrdiff_t{max_path_parts})
    throw error{errors::illegal_argument, "Limit of mapping depth [{}] has been exceeded",
                max_path_parts};
}

void add_child(definition& parent, std::string_view parent_path, std::string_view name,
               definition child) {
  require_shallow(join_path(parent_path, name));
  for (auto dot = name.rfind('.'); dot != std::string_view::npos; dot = name.rfind('.')) {
    require_valid_name(join_path(parent_path, name.substr(0, dot)), name.substr(dot + 1));
    definition wrapper{"object"};
    wrapper.children.emplace(name.substr(dot + 1), std::move(child));
    child = std::move(wrapper);
    name = name.substr(0, dot);
  }
  require_valid_name(parent_path, name);
  if (const auto existing = parent.children.find(name); existing != parent.children.end())
    merge_definition(existing->second, child, join_path(parent_path, name));
  else
    parent.children.emplace(name, std::move(child));
}

void write_definition(json_writer& out, const definition& written, bool include_defaults) {
  out.begin_object();
  const bool is_implied = written.type == "object" && !written.children.empty();
  if (!is_implied && !written.is_metadata() && written.type != root_type)
    out.key("type").string(written.type);
  for (const parameter& each : *parameters_of(written.type))
    if (is_printed(written, each) || (include_defaults && each.name != "copy_to"))
      out.key(each.name).raw(effective_value(written, each));
  bool has_fields = false;
  for (const auto& [name, child] : written.children) {
    has_fields = has_fields || !child.is_metadata();
    if (child.is_metadata() && !is_empty_metadata(child))
      write_definition(out.key(name), child);
  }
  if (has_fields) {
    out.key(written.is_object() ? "properties" : "fields").begin_object();
    for (const auto& [name, child] : written.children)
      if (!child.is_metadata())
        write_definition(out.key(name), child, include_defaults);
    out.end_object();
  }
  out.end_object();
}

}  // namespace troupe
