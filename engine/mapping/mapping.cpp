#include "engine/mapping/mapping.hpp"

#include <algorithm>
#include <array>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/mapping/compiled_mapping.hpp"

namespace troupe {
namespace {

definition read_text(std::string_view json) {
  return read_definition(json_document{json.empty() ? "{}" : json}.root());
}

error parse_failure(const error& cause) {
  return error{errors::mapper_parsing, "Failed to parse mapping: {}", cause.reason()}.caused_by(
      cause);
}

/// Elasticsearch checks these once the mapping is parsed, and so reports them as they are.
bool is_checked_after_parsing(const error& failure) {
  return failure.reason().starts_with("Limit of ") || failure.reason().starts_with("Types cannot");
}

}  // namespace

std::shared_ptr<const mapping> mapping::create(const settings& index_settings,
                                               std::string_view json) {
  auto index = std::make_shared<const mapping_settings>(index_settings);
  try {
    return std::make_shared<mapping>(std::make_unique<compiled_mapping>(index, read_text(json)));
  } catch (const error& failure) {
    if (is_checked_after_parsing(failure))
      throw;
    throw parse_failure(failure);
  }
}

std::shared_ptr<const mapping> mapping::merge(std::string_view update) const {
  definition merged = compiled_->defined;
  try {
    merge_definition(merged, read_text(update), {});
  } catch (const error& failure) {
    if (failure.is(errors::parsing))
      throw parse_failure(failure);
    throw;
  }
  return std::make_shared<mapping>(
      std::make_unique<compiled_mapping>(compiled_->index, std::move(merged)));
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
      name = rest.substr(0, rest.find('.'));
      defined = &defined->children.find(name)->second;
      rest.remove_prefix(std::min(name.size() + 1, rest.size()));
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
  return compiled_->nested_count > 0;
}

std::size_t mapping::max_terms_count() const noexcept {
  return compiled_->index->max_terms_count;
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
