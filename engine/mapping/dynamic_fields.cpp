#include "engine/mapping/dynamic_fields.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/split.hpp"
#include "engine/mapping/field_values.hpp"

namespace troupe {
namespace {

struct detection {
  detected_type type;
  /// For a date.
  const date_format* format = nullptr;
};

detection detect(const json_value& scalar, const compiled_mapping& fields) {
  const std::string_view text = scalar.text();
  if (scalar.is(json_kind::boolean))
    return {detected_type::boolean};
  const bool is_numeric = try_parse_whole(text).has_value();
  if (scalar.is(json_kind::number) || (is_numeric && fields.numeric_detection))
    return {text.find_first_of(".eE") == std::string_view::npos ? detected_type::whole
                                                                : detected_type::real};
  if (!is_numeric)
    for (const date_format& format : fields.detected_dates)
      if (format.try_parse(text))
        return {detected_type::date, &format};
  return {detected_type::string};
}

definition guess(detected_type detected) {
  definition guessed{std::string{default_type_of(detected)}};
  if (detected == detected_type::string)
    guessed.children = {{"keyword", {"keyword", {{"ignore_above", "256"}}}}};
  return guessed;
}

/// Whether mapping the value would define anything.
bool has_content(const json_value& value) {
  if (value.is(json_kind::array))
    return std::ranges::any_of(value, has_content);
  return !value.is(json_kind::null);
}

const dynamic_template* template_for(const compiled_mapping& fields, std::string_view path,
                                     detected_type detected) {
  for (const dynamic_template& each : fields.templates)
    if (each.matches(path, detected))
      return &each;
  return nullptr;
}

}  // namespace

void dynamic_fields::add(const object_mapping& parent, std::string_view name,
                         const json_value& value) {
  if (has_content(value))
    add_value(place_of(parent), parent.path, name, value);
}

void dynamic_fields::set_constant(const field_mapping& field, std::string_view value) {
  const definition* mapped = &fields_.defined;
  definition* update = &added_;
  for (std::string_view rest = field.name; !rest.empty();) {
    const std::string name{take_until('.', rest)};
    mapped = &mapped->children.at(name);
    update = &update->children.try_emplace(name, definition{mapped->type, mapped->parameters})
                  .first->second;
  }
  if (!update->has("value"))
    json_writer{update->parameters["value"]}.string(value);
  ++count_;
}

definition& dynamic_fields::place_of(const object_mapping& object) {
  if (object.parent == nullptr)
    return added_;
  const definition empty{object.nested ? "nested" : "object"};
  const std::string name = object.path.substr(object.path.rfind('.') + 1);
  return place_of(*object.parent).children.try_emplace(name, empty).first->second;
}

void dynamic_fields::add_value(definition& parent, std::string_view path, std::string_view name,
                               const json_value& value) {
  if (!has_content(value))
    return;
  const std::string_view head = name.substr(0, name.find('.'));
  const bool is_dotted = head.size() < name.size();
  if (!is_dotted && value.is(json_kind::array))
    return add_array(parent, path, name, value);
  const std::string inner_path = join_path(path, head);
  require_shallow(inner_path);
  if (!is_dotted && value.is_scalar())
    return keep(parent, path, name, define_scalar(inner_path, value));
  if (std::optional<definition> defined = from_template(inner_path, detected_type::object))
    return keep(parent, path, head, std::move(*defined));
  keep(parent, path, head, {"object"});
  definition& object = parent.children.find(head)->second;
  if (is_dotted)
    return add_value(object, inner_path, name.substr(head.size() + 1), value);
  for (const json_value& member : value)
    add_value(object, inner_path, member.key(), member);
}

/// An array may be one value of a point or a completion.
void dynamic_fields::add_array(definition& parent, std::string_view path, std::string_view name,
                               const json_value& array) {
  std::optional<definition> whole = from_template(join_path(path, name), detected_type::object);
  if (whole && (whole->type == "geo_point" || whole->type == "completion"))
    return keep(parent, path, name, std::move(*whole));
  for (const json_value& element : array)
    add_value(parent, path, name, element);
}

void dynamic_fields::keep(definition& parent, std::string_view path, std::string_view name,
                          definition child) {
  add_child(parent, path, name, std::move(child));
  ++count_;
  if (parent.children.size() > fields_.index->max_fields)
    throw error{errors::illegal_argument, "Limit of total fields [{}] has been exceeded",
                fields_.index->max_fields};
}

std::optional<definition> dynamic_fields::from_template(const std::string& path,
                                                        detected_type detected) {
  const dynamic_template* found = template_for(fields_, path, detected);
  if (found == nullptr)
    return std::nullopt;
  is_partial_ = true;
  return found->define(path, detected);
}

definition dynamic_fields::define_scalar(const std::string& path, const json_value& scalar) {
  const detection detected = detect(scalar, fields_);
  std::optional<definition> defined = from_template(path, detected.type);
  if (!defined)
    defined = guess(detected.type);
  const bool takes_format = defined->type == "date" || defined->type == "date_nanos";
  if (detected.format != nullptr && takes_format && !defined->has("format") &&
      detected.format->name() != date_format::default_name)
    json_writer{defined->parameters["format"]}.string(detected.format->name());
  return std::move(*defined);
}

}  // namespace troupe
