#include "engine/mapping/document_parser.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/completion.hpp"
#include "engine/mapping/document_builder.hpp"
#include "engine/mapping/dynamic_fields.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/geo_point.hpp"

namespace troupe {
namespace {

constexpr error_kind strict_mapping{"strict_dynamic_mapping_exception", 400};

/// Whether an array is one value of the field, and not several.
bool is_one_value(const field_mapping& field, const json_value& array) noexcept {
  return field.type == field_type::completion ||
         (field.type == field_type::geo_point && is_one_point(array));
}

/// One pass over a document, beside the objects of its mapping.
class document_walk {
public:
  document_walk(const compiled_mapping& fields, const source_document& document,
                const json_value& root, parsed_document& scratch)
      : fields_(fields),
        document_(document),
        root_(root),
        builder_(fields, scratch),
        added_(fields) {}

  /// Returns the fields that the mapping lacks.
  [[nodiscard]] dynamic_fields& run() {
    if (!root_.is(json_kind::object))
      throw failure(root_, "failed to parse: Malformed content, must start with an object");
    visit_object(fields_.root(), root_);
    return added_;
  }

  /// After a run that found none.
  [[nodiscard]] parsed_document finish() {
    parsed_document parsed = builder_.finish(document_.routing);
    if (const source_filter& kept = fields_.kept_source; !kept.keeps_all())
      parsed.filtered_source = kept.enabled ? kept.apply(root_) : std::string{};
    return parsed;
  }

private:
  void visit_object(const object_mapping& object, const json_value& value) {
    if (!object.enabled || value.is(json_kind::null))
      return;
    if (value.is_scalar())
      throw failure(value, fmt::format("object mapping for [{}] tried to parse field [{}] as "
                                       "object, but found a concrete value",
                                       object.path, value.key()));
    if (value.is(json_kind::array)) {
      for (const json_value& element : value)
        visit_object(object, element);
      return;
    }
    if (object.nested)
      builder_.begin_nested(object);
    for (const json_value& member : value)
      visit_member(object, member.key(), member);
    if (object.nested)
      builder_.end_nested();
  }

  void visit_member(const object_mapping& object, std::string_view name, const json_value& value) {
    const auto found = object.members.find(name);
    if (found == object.members.end())
      visit_path(object, name, value, true);
    else if (found->second.field != nullptr)
      visit_field(*found->second.field, value);
    else
      visit_object(*found->second.object, value);
  }

  /// Follows a name that is not a member as it stands: it has dots, or is not mapped. A copy,
  /// unlike what is `written` in the document, opens no nested document.
  void visit_path(const object_mapping& object, std::string_view name, const json_value& value,
                  bool written) {
    const std::string_view head = name.substr(0, name.find('.'));
    const auto found = object.members.find(head);
    if (found == object.members.end())
      return visit_unmapped(object, name, value);
    const std::string_view rest = name.substr(std::min(head.size() + 1, name.size()));
    if (const field_mapping* field = found->second.field)
      return for_field(*field, value, [&] {
        if (!is_flattened(*field))
          throw error{errors::illegal_argument,
                      "Existing mapping for [{}] must be of type object but found [{}]",
                      field->name, field->type_name};
        builder_.add_flattened(*field, rest, value);
      });
    const object_mapping& inner = *found->second.object;
    if (!inner.enabled)
      return;
    if (!written)
      return visit_path(inner, rest, value, false);
    if (inner.nested)
      builder_.begin_nested(inner);
    visit_member(inner, rest, value);
    if (inner.nested)
      builder_.end_nested();
  }

  void visit_unmapped(const object_mapping& object, std::string_view name,
                      const json_value& value) {
    const std::string_view head = name.substr(0, name.find('.'));
    if (object.parent == nullptr && is_metadata_field(head))
      throw failure(value,
                    fmt::format("Field [{}] is a metadata field and cannot be added inside a "
                                "document. Use the index API request parameters.",
                                head));
    if (object.dynamic == dynamic_mode::refuse)
      throw failure(
          value,
          fmt::format("mapping set to strict, dynamic introduction of [{}] within [{}] is "
                      "not allowed",
                      head, object.parent == nullptr ? root_type : object.path),
          strict_mapping);
    if (object.dynamic == dynamic_mode::ignore)
      return;
    try {
      added_.add(object, name, value);
    } catch (const error& cause) {
      throw failure(value, "failed to parse: " + cause.reason()).caused_by(cause);
    }
  }

  void visit_field(const field_mapping& field, const json_value& value) {
    if (value.is(json_kind::array) && !is_one_value(field, value)) {
      for (const json_value& element : value)
        visit_field(field, element);
      return;
    }
    if (is_alias(field))
      throw failure(value, fmt::format("Cannot write to a field alias [{}].", field.name));
    add_value(field, value, value);
    for (const std::string& name : field.copy_to)
      copy(field, name, value);
  }

  void copy(const field_mapping& from, const std::string& to, const json_value& value) {
    if (value.is(json_kind::object))
      throw failure(value, fmt::format("Cannot copy field [{}] to fields [{}]. Copy-to currently "
                                       "only works for value-type fields, not objects.",
                                       from.name, to));
    const field_mapping* target = fields_.find(to);
    if (target == nullptr || is_metadata_field(to))
      return visit_path(fields_.root(), to, value, false);
    if (is_alias(*target))
      throw failure(value, fmt::format("Cannot copy to a field alias [{}].", to));
    add_value(*target, value, value);
  }

  /// `written` is the part of the document that `value` is, or was made from.
  void add_value(const field_mapping& field, const json_value& value, const json_value& written) {
    if (field.type == field_type::completion)
      return add_completion(field, value, written);
    for_field(field, written, [&] { add_own_value(field, value); });
    if (field.type == field_type::geo_point && !field.multi_fields.empty())
      return add_geohash(field, value, written);
    for (const field_mapping* multi_field : field.multi_fields)
      add_value(*multi_field, value, written);
  }

  void add_own_value(const field_mapping& field, const json_value& value) {
    if (is_flattened(field)) {
      if (!value.is(json_kind::null))
        builder_.add_flattened(field, {}, value.as_object());
      return;
    }
    if (!value.is_scalar() && field.type != field_type::geo_point &&
        field.type != field_type::range)
      throw error{errors::illegal_argument, "Expected a value but found {}", value.token_name()};
    if (field.type == field_type::constant_keyword)
      check_constant(field, value);
    else
      builder_.add(field, value);
  }

  void check_constant(const field_mapping& field, const json_value& value) {
    if (value.is(json_kind::null))
      throw error{errors::illegal_argument,
                  "[constant_keyword] field [{}] doesn't accept [null] values", field.name};
    const std::optional<std::string>& constant = field.extras->constant;
    if (!constant)
      added_.set_constant(field, value.text());
    else if (*constant != value.text())
      throw error{errors::illegal_argument,
                  "[constant_keyword] field [{}] only accepts values that are equal to the value "
                  "defined in the mappings [{}], but got [{}]",
                  field.name, *constant, value.text().substr(0, 256)};
  }

  void add_completion(const field_mapping& field, const json_value& value,
                      const json_value& written) {
    completion_values values;
    for_field(field, written, [&] {
      values = read_completion(field, value, root_, fields_);
      builder_.add_completion(field, values);
    });
    for (const field_mapping* multi_field : field.multi_fields) {
      if (multi_field->type == field_type::completion)
        add_value(*multi_field, value, written);
      else
        for (const json_value* input : values.inputs)
          add_value(*multi_field, *input, written);
    }
  }

  void add_geohash(const field_mapping& field, const json_value& value, const json_value& written) {
    if (const std::optional<json_document> geohash = geohash_value(field, value))
      for (const field_mapping* multi_field : field.multi_fields)
        add_value(*multi_field, geohash->root(), written);
  }

  /// Reports a failure of `step` as one of the field's value.
  template <class Step>
  void for_field(const field_mapping& field, const json_value& value, const Step& step) const {
    try {
      step();
    } catch (const error& cause) {
      throw field_failure(field, value).caused_by(cause);
    }
  }

  [[nodiscard]] error field_failure(const field_mapping& field, const json_value& value) const {
    const std::string_view preview = value.is_scalar() ? value.text() : value.raw();
    return failure(value,
                   fmt::format("failed to parse field [{}] of type [{}] in document with id "
                               "'{}'. Preview of field's value: '{}'",
                               field.name, field.type_name, document_.id, preview.substr(0, 256)));
  }

  /// Begins the reason with the line and column of `value`.
  [[nodiscard]] error failure(const json_value& value, std::string_view reason,
                              error_kind kind = errors::document_parsing) const {
    const std::string_view before{root_.raw().data(), value.raw().data()};
    return {kind, "[{}:{}] {}", std::ranges::count(before, '\n') + 1,
            before.size() - before.rfind('\n'), reason};
  }

  const compiled_mapping& fields_;
  const source_document& document_;
  const json_value& root_;
  document_builder builder_;
  dynamic_fields added_;
};

std::string as_update(const definition& added) {
  std::string json;
  json_writer out{json};
  write_definition(out, added);
  return json;
}

/// Extends `added` by what the document needs once that is mapped, until it needs no more.
void complete(definition& added, const mapping& fields, const source_document& document,
              const json_value& root, parsed_document& scratch) {
  for (std::size_t round = 0; round < max_path_parts; ++round) {
    const std::shared_ptr<const mapping> grown = fields.merge(as_update(added));
    document_walk walk{grown->compiled(), document, root, scratch};
    dynamic_fields& more = walk.run();
    merge_definition(added, more.added(), {});
    if (!more.is_partial())
      return;
  }
  throw error{errors::document_parsing,
              "Dynamic templates were still adding fields after {} rounds", max_path_parts};
}

}  // namespace

std::variant<parsed_document, mapping_update> document_parser::parse(
    const mapping& fields, const source_document& document) {
  try {
    json_.parse(document.source);
  } catch (const error& cause) {
    throw error{errors::document_parsing, "failed to parse: {}", cause.reason()}.caused_by(cause);
  }
  document_walk walk{fields.compiled(), document, json_.root(), scratch_};
  dynamic_fields& lacking = walk.run();
  if (lacking.empty())
    return walk.finish();
  if (lacking.is_partial())
    complete(lacking.added(), fields, document, json_.root(), scratch_);
  return mapping_update{as_update(lacking.added())};
}

}  // namespace troupe
