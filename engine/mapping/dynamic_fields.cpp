#include "engine/mapping/dynamic_fields.hpp"

#include <algorithm>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/field_values.hpp"

namespace troupe {
namespace {

definition number_spelled(std::string_view text) {
  return {text.find_first_of(".eE") == std::string_view::npos ? "long" : "float"};
}

definition date_in(const date_format& format) {
  definition date{"date"};
  if (format.name() != date_format::default_name)
    json_writer{date.parameters["format"]}.string(format.name());
  return date;
}

/// Whether mapping the value would define anything.
bool has_content(const json_value& value) {
  if (value.is(json_kind::array))
    return std::ranges::any_of(value, has_content);
  return !value.is(json_kind::null);
}

}  // namespace

void dynamic_fields::add(const object_mapping& parent, std::string_view name,
                         const json_value& value) {
  if (has_content(value))
    add_value(place_of(parent), parent.path, name, value);
}

std::string dynamic_fields::json() const {
  std::string update;
  json_writer out{update};
  write_definition(out, added_);
  return update;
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
  if (value.is(json_kind::null))
    return;
  if (value.is(json_kind::array)) {
    for (const json_value& element : value)
      add_value(parent, path, name, element);
    return;
  }
  definition added = value.is_scalar() ? guess(value) : definition{"object"};
  if (!value.empty()) {
    const std::string inner_path = join_path(path, name);
    for (const json_value& member : value)
      add_value(added, inner_path, member.key(), member);
  }
  add_child(parent, path, name, std::move(added));
  ++count_;
  if (parent.children.size() > fields_.index->max_fields)
    throw error{errors::illegal_argument, "Limit of total fields [{}] has been exceeded",
                fields_.index->max_fields};
}

definition dynamic_fields::guess(const json_value& scalar) const {
  const std::string_view text = scalar.text();
  if (scalar.is(json_kind::boolean))
    return {"boolean"};
  const bool is_numeric = try_parse_whole(text).has_value();
  if (scalar.is(json_kind::number) || (is_numeric && fields_.numeric_detection))
    return number_spelled(text);
  if (!is_numeric)
    for (const date_format& format : fields_.detected_dates)
      if (format.try_parse(text))
        return date_in(format);
  return {"text", {}, {{"keyword", {"keyword", {{"ignore_above", "256"}}}}}};
}

}  // namespace troupe
