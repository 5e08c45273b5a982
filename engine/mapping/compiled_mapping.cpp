#include "engine/mapping/compiled_mapping.hpp"

#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/split.hpp"
#include "engine/mapping/completion.hpp"
#include "engine/mapping/derived_fields.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/flattened_keys.hpp"
#include "engine/mapping/parameters.hpp"

namespace troupe {
namespace {

/// What the members of an object inherit from it.
struct scope {
  std::string_view nested_path;
  /// Whether values here end up in the root document.
  bool reaches_root = true;
};

dynamic_mode dynamic_of(const definition& defined, dynamic_mode inherited) {
  if (!defined.has("dynamic"))
    return inherited;
  const std::string mode = defined.text("dynamic");
  if (mode == "strict")
    return dynamic_mode::refuse;
  return mode == "true" ? dynamic_mode::add : dynamic_mode::ignore;
}

bool is_within(std::string_view path, std::string_view outer) noexcept {
  return outer.empty() || path == outer || (path.starts_with(outer) && path[outer.size()] == '.');
}

class mapping_compiler {
public:
  explicit mapping_compiler(compiled_mapping& out) noexcept : out_(out), index_(*out.index) {}

  void run() {
    object_mapping& root = out_.objects.emplace_back();
    root.dynamic = dynamic_of(out_.defined, dynamic_mode::add);
    root.enabled = out_.defined.flag("enabled");
    add_members(root, out_.defined, {});
    for (const field_mapping* field : out_.copied_fields)
      for (const std::string& target : field->copy_to)
        check_copy(*field, target);
    add_metadata_fields();
    for (const auto& [alias, path] : aliases_)
      alias->extras =
          std::make_shared<const field_extras>(field_extras{.target = &target_of(*alias, path)});
    for (const field_mapping& field : out_.fields)
      if (field.type == field_type::completion)
        check_context_paths(field, out_);
  }

private:
  void add_members(object_mapping& object, const definition& defined, const scope& inside) {
    for (const auto& [name, child] : defined.children) {
      if (child.is_metadata())
        continue;
      if (child.is_object())
        object.members[name].object = add_object(object, name, child, inside);
      else
        object.members[name].field = add_field(object.path, name, child, inside);
    }
  }

  const object_mapping* add_object(const object_mapping& parent, std::string_view name,
                                   const definition& defined, scope inside) {
    object_mapping& object = out_.objects.emplace_back();
    object.path = join_path(parent.path, name);
    object.parent = &parent;
    object.dynamic = dynamic_of(defined, parent.dynamic);
    object.enabled = defined.flag("enabled");
    object.nested = defined.type == "nested";
    if (object.nested) {
      out_.has_nested = true;
      object.include_in_parent = defined.flag("include_in_parent");
      const bool through_parent = inside.reaches_root && object.include_in_parent;
      object.include_in_root = !through_parent && defined.flag("include_in_root");
      inside.reaches_root = through_parent || object.include_in_root;
      inside.nested_path = object.path;
    }
    add_members(object, defined, inside);
    return &object;
  }

  field_mapping* add_field(std::string_view parent_path, std::string_view name,
                           const definition& defined, const scope& inside) {
    field_mapping& field = publish(compile_field(join_path(parent_path, name), defined, index_));
    field.nested_path = inside.nested_path;
    add_derived_fields(field, defined, [this](field_mapping derived) -> field_mapping& {
      return publish(std::move(derived));
    });
    if (!field.copy_to.empty())
      out_.copied_fields.push_back(&field);
    if (defined.type == "alias")
      aliases_.emplace_back(&field, defined.text("path"));
    if (is_flattened(field) && !out_.keys)
      out_.keys = std::make_shared<flattened_keys>();
    for (const auto& [child_name, child] : defined.children) {
      field_mapping* multi_field = add_field(field.name, child_name, child, inside);
      multi_field->is_multi_field = true;
      field.multi_fields.push_back(multi_field);
    }
    return &field;
  }

  field_mapping& publish(field_mapping field) {
    field_mapping& kept = out_.fields.emplace_back(std::move(field));
    if (!out_.fields_by_name.emplace(kept.name, &kept).second)
      throw error{errors::mapper_parsing, "Field [{}] is defined more than once", kept.name};
    return kept;
  }

  [[nodiscard]] const field_mapping& target_of(const field_mapping& alias,
                                               std::string_view path) const {
    const auto refusal = [&](std::string_view rule) {
      return error{errors::mapper_parsing, "Invalid [path] value [{}] for field alias [{}]: {}.",
                   path, alias.name, rule};
    };
    const field_mapping* target = out_.find(path);
    if (target == &alias)
      throw refusal("an alias cannot refer to itself");
    if (target == nullptr || target->is_hidden)
      throw refusal("an alias must refer to an existing field in the mappings");
    if (target->type_name == "alias")
      throw refusal("an alias cannot refer to another alias");
    if (target->nested_path != alias.nested_path)
      throw refusal("an alias must have the same nested scope as its target");
    return *target;
  }

  void check_copy(const field_mapping& field, const std::string& target) const {
    if (const field_mapping* mapped = out_.find(target);
        mapped != nullptr && mapped->is_multi_field)
      throw error{errors::illegal_argument,
                  "[copy_to] may not be used to copy to a multi-field: [{}]", target};
    for (const object_mapping& object : out_.objects) {
      if (object.path == target)
        throw error{errors::illegal_argument,
                    "Cannot copy to field [{}] since it is mapped as an object", target};
      if (object.nested && is_within(target, object.path) && !is_within(field.name, object.path))
        throw error{errors::illegal_argument,
                    "Illegal combination of [copy_to] and [nested] mappings: [copy_to] may only "
                    "copy data to the current nested document or any of its parents, however one "
                    "[copy_to] directive is trying to copy data from [{}] to [{}]",
                    field.name, target};
    }
  }

  void add_metadata_fields() {
    const auto add = [this](std::string_view name, field_type type, field_layout layout) {
      field_mapping field;
      field.name = field.type_name = name;
      field.is_hidden = name == primary_term_field;
      field.type = type;
      field.layout = layout;
      field.doc_values = layout.column != column_kind::none;
      publish(std::move(field));
    };
    const field_layout terms{.postings = postings_detail::documents};
    add(id_field, field_type::id, terms);
    add(index_name_field, field_type::index_name, {});
    add(routing_field, field_type::keyword, terms);
    for (const std::string_view name : {nested_path_field, ignored_field})
      add(name, field_type::keyword,
          {.postings = postings_detail::documents, .column = column_kind::ordinals});
    for (const std::string_view name : {seq_no_field, primary_term_field, version_field})
      add(name, field_type::int64, {.column = column_kind::numbers});
  }

  compiled_mapping& out_;
  const mapping_settings& index_;
  /// Each with its `path`.
  std::vector<std::pair<field_mapping*, std::string>> aliases_;
};

std::vector<date_format> detected_dates_of(const definition& root) {
  if (!root.has("dynamic_date_formats"))
    return {date_format::standard(), date_format{"yyyy/MM/dd HH:mm:ss||yyyy/MM/dd||epoch_millis"}};
  std::vector<date_format> formats;
  for (const std::string& name : root.texts("dynamic_date_formats")) {
    if (name.starts_with("epoch_"))
      throw error{errors::mapper_parsing, "Epoch [{}] is not supported as dynamic date format",
                  name};
    formats.emplace_back(name);
  }
  return formats;
}

}  // namespace

compiled_mapping::compiled_mapping(std::shared_ptr<const mapping_settings> index_settings,
                                   definition whole)
    : index(std::move(index_settings)), defined(std::move(whole)) {
  const auto metadata = [this](std::string_view name) -> const definition& {
    return defined.children.try_emplace(std::string{name}, definition{std::string{name}})
        .first->second;
  };
  const definition& source = metadata(source_type);
  kept_source = {source.flag("enabled"), source.texts("includes"), source.texts("excludes")};
  routing_required = metadata(routing_field).flag("required");
  numeric_detection = defined.flag("numeric_detection");
  detected_dates = detected_dates_of(defined);
  if (!defined.flag("date_detection"))
    detected_dates.clear();
  if (defined.has("dynamic_templates")) {
    const json_document entries{defined.json("dynamic_templates")};
    for (const json_value& entry : entries.root())
      templates.emplace_back(entry, *index);
  }
  mapping_compiler{*this}.run();
  json_writer out{json};
  write_definition(out, defined);
}

const definition* compiled_mapping::definition_of(std::string_view path) const noexcept {
  const definition* found = &defined;
  while (!path.empty()) {
    const auto child = found->children.find(take_until('.', path));
    if (child == found->children.end() || child->second.is_metadata())
      return nullptr;
    found = &child->second;
  }
  return found;
}

}  // namespace troupe
