#include "engine/mapping/mapping.hpp"

#include <algorithm>
#include <array>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_listing.hpp"
#include "engine/mapping/flattened_keys.hpp"
#include "engine/mapping/index_sort.hpp"
#include "engine/mapping/parameters.hpp"

namespace troupe {
namespace {

json_document parse_untyped(std::string_view json, std::string_view refusal) {
  json_document parsed{json.empty() ? "{}" : json};
  if (parsed.root().size() == 1 && parsed.root().find(root_type) != nullptr)
    throw error{errors::illegal_argument, "{}", refusal};
  return parsed;
}

error parse_failure(const error& cause) {
  return error{errors::mapper_parsing, "Failed to parse mapping: {}", cause.reason()}.caused_by(
      cause);
}

/// Returns what `step` does, but reports its failure as one to parse the mapping.
template <class Step>
auto while_parsing(const Step& step) {
  try {
    return step();
  } catch (const error& cause) {
    throw parse_failure(cause);
  }
}

std::shared_ptr<const mapping> compile(std::shared_ptr<const mapping_settings> index,
                                       definition whole) {
  return std::make_shared<mapping>(
      std::make_unique<compiled_mapping>(std::move(index), std::move(whole)));
}

/// Null unless `name` lies within a `flattened` field.
const field_mapping* find_key(const compiled_mapping& fields, std::string_view name) {
  std::size_t dot = 0;
  for (std::size_t part = 0; part < max_path_parts; ++part) {
    dot = name.find('.', dot + 1);
    if (dot == std::string_view::npos)
      break;
    const field_mapping* found = fields.find(name.substr(0, dot));
    if (found != nullptr && is_flattened(resolved(*found)))
      return &fields.keys->find(resolved(*found), name.substr(dot + 1));
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<const mapping> mapping::create(const settings& index_settings,
                                               std::string_view json) {
  const auto index = std::make_shared<const mapping_settings>(index_settings);
  const json_document parsed =
      parse_untyped(json, "The mapping definition cannot be nested under a type");
  definition whole = while_parsing([&] { return read_definition(parsed.root()); });
  index->check_limits(whole);
  auto made = while_parsing([&] { return compile(index, std::move(whole)); });
  static_cast<void>(index_sort_of(*made));
  return made;
}

std::shared_ptr<const mapping> mapping::restore(const settings& index_settings,
                                                std::string_view json) {
  return compile(std::make_shared<const mapping_settings>(index_settings),
                 read_definition(json_document{json}.root()));
}

std::shared_ptr<const mapping> mapping::merge(std::string_view update) const {
  definition merged = compiled_->defined;
  try {
    const json_document parsed =
        parse_untyped(update, "Types cannot be provided in put mapping requests");
    merge_definition(merged, read_definition(parsed.root()), {});
  } catch (const error& failure) {
    throw failure.is(errors::parsing) ? parse_failure(failure) : failure;
  }
  compiled_->index->check_limits(merged);
  return compile(compiled_->index, std::move(merged));
}

mapping::mapping(std::unique_ptr<const compiled_mapping> compiled)
    : compiled_(std::move(compiled)) {}

mapping::~mapping() = default;

const std::string& mapping::json() const noexcept {
  return compiled_->json;
}

const field_mapping* mapping::find(std::string_view name) const noexcept {
  if (const field_mapping* found = compiled_->find(name))
    return &resolved(*found);
  return compiled_->keys ? find_key(*compiled_, name) : nullptr;
}

std::vector<const field_mapping*> mapping::matching(std::string_view pattern) const {
  if (pattern.find('*') == std::string_view::npos) {
    const field_mapping* named = find(pattern);
    return std::vector<const field_mapping*>(named == nullptr ? 0 : 1, named);
  }
  std::vector<const field_mapping*> found = declared_fields(*this, pattern);
  for (const field_mapping*& field : found)
    field = &resolved(*field);
  std::ranges::sort(found, {}, &field_mapping::name);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

void mapping::write_field(json_writer& out, const field_mapping& field,
                          bool include_defaults) const {
  out.begin_object().key("full_name").string(field.name).key("mapping").begin_object();
  if (const definition* defined = compiled_->definition_of(field.name))
    write_definition(out.key(field.name.substr(field.name.rfind('.') + 1)), *defined,
                     include_defaults);
  out.end_object().end_object();
}

bool mapping::routing_required() const noexcept {
  return compiled_->routing_required;
}

bool mapping::source_enabled() const noexcept {
  return compiled_->kept_source.enabled;
}

bool mapping::has_nested() const noexcept {
  return compiled_->has_nested;
}

bool mapping::is_nested(std::string_view path) const noexcept {
  return std::ranges::any_of(compiled_->objects, [path](const object_mapping& object) {
    return object.nested && object.path == path;
  });
}

std::string_view mapping::nested_parent(std::string_view path) const noexcept {
  const auto found = std::ranges::find(compiled_->objects, path, &object_mapping::path);
  const object_mapping* outer = found == compiled_->objects.end() ? nullptr : found->parent;
  while (outer != nullptr && !outer->nested)
    outer = outer->parent;
  return outer == nullptr ? std::string_view{} : outer->path;
}

const settings& mapping::index_settings() const noexcept {
  return compiled_->index->all;
}

std::shared_ptr<const analyzer> mapping::find_analyzer(std::string_view name) const {
  return analysis().find_analyzer(name);
}

const index_analysis& mapping::analysis() const noexcept {
  return compiled_->index->analysis;
}

bool is_metadata_field(std::string_view name) noexcept {
  constexpr auto names = std::to_array<std::string_view>(
      {id_field, index_name_field, routing_field, seq_no_field, primary_term_field, version_field,
       nested_path_field, ignored_field, "_source", "_field_names", "_nested"});
  return name.starts_with('_') && std::ranges::find(names, name) != names.end();
}

}  // namespace troupe
