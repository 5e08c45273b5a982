#include "engine/mapping/mapping.hpp"

#include <algorithm>
#include <array>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/split.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/field_mapping.hpp"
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

}  // namespace

std::shared_ptr<const mapping> mapping::create(const settings& index_settings,
                                               std::string_view json) {
  const auto index = std::make_shared<const mapping_settings>(index_settings);
  const json_document parsed =
      parse_untyped(json, "The mapping definition cannot be nested under a type");
  definition whole = while_parsing([&] { return read_definition(parsed.root()); });
  index->check_limits(whole);
  return while_parsing([&] { return compile(index, std::move(whole)); });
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
  return compiled_->find(name);
}

std::vector<const field_mapping*> mapping::matching(std::string_view pattern) const {
  std::vector<const field_mapping*> found;
  for (const field_mapping& field : compiled_->fields)
    if (field.name != primary_term_field && matches_wildcard(pattern, field.name))
      found.push_back(&field);
  std::ranges::sort(found, {}, &field_mapping::name);
  return found;
}

void mapping::write_field(json_writer& out, const field_mapping& field,
                          bool include_defaults) const {
  out.begin_object().key("full_name").string(field.name).key("mapping").begin_object();
  if (!is_metadata_field(field.name)) {
    const definition* defined = &compiled_->defined;
    std::string_view rest = field.name;
    std::string_view name;
    while (!rest.empty()) {
      name = take_until('.', rest);
      defined = &defined->children.find(name)->second;
    }
    write_definition(out.key(name), *defined, include_defaults);
  }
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
       nested_path_field, ignored_field, "_source", "_field_names"});
  return name.starts_with('_') && std::ranges::find(names, name) != names.end();
}

}  // namespace troupe
