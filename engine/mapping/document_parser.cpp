#include "engine/mapping/document_parser.hpp"

#include <algorithm>

#include "engine/base/error.hpp"
#include "engine/mapping/document_builder.hpp"
#include "engine/mapping/dynamic_fields.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {
namespace {

constexpr error_kind strict_mapping{"strict_dynamic_mapping_exception", 400};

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

  [[nodiscard]] std::variant<parsed_document, mapping_update> run() {
    if (!root_.is(json_kind::object))
      throw failure(root_, "failed to parse: Malformed content, must start with an object");
    visit_object(fields_.root(), root_);
    if (!added_.empty())
      return mapping_update{added_.json()};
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
      throw field_failure(*field, value)
          .caused_by({errors::illegal_argument,
                      "Existing mapping for [{}] must be of type object but found [{}]",
                      field->name, name_of(field->type)});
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
    if (value.is(json_kind::array)) {
      for (const json_value& element : value)
        visit_field(field, element);
      return;
    }
    add_value(field, value);
    for (const std::string& name : field.copy_to) {
      if (const field_mapping* target = fields_.find(name);
          target != nullptr && !is_metadata_field(name))
        add_value(*target, value);
      else
        visit_path(fields_.root(), name, value, false);
    }
  }

  void add_value(const field_mapping& field, const json_value& value) {
    try {
      if (value.is(json_kind::object))
        throw error{errors::illegal_argument, "Expected a value but found START_OBJECT"};
      builder_.add(field, value);
    } catch (const error& cause) {
      throw field_failure(field, value).caused_by(cause);
    }
    for (const field_mapping* multi_field : field.multi_fields)
      add_value(*multi_field, value);
  }

  [[nodiscard]] error field_failure(const field_mapping& field, const json_value& value) const {
    const std::string_view preview = value.is_scalar() ? value.text() : value.raw();
    return failure(
        value, fmt::format("failed to parse field [{}] of type [{}] in document with id "
                           "'{}'. Preview of field's value: '{}'",
                           field.name, name_of(field.type), document_.id, preview.substr(0, 256)));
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

}  // namespace

std::variant<parsed_document, mapping_update> document_parser::parse(
    const mapping& fields, const source_document& document) {
  try {
    json_.parse(document.source);
  } catch (const error& cause) {
    throw error{errors::document_parsing, "failed to parse: {}", cause.reason()}.caused_by(cause);
  }
  return document_walk{fields.compiled(), document, json_.root(), scratch_}.run();
}

}  // namespace troupe
