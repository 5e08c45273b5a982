#include "engine/phases/sort_field.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/sort_values.hpp"
#include "engine/query/query_reader.hpp"
#include "engine/search/expansion.hpp"
#include "engine/search/rewrite.hpp"
#include "engine/search/sort_derivation.hpp"

namespace troupe {
namespace {

std::unique_ptr<field_mapping> make_absent_field(std::string_view name, field_type type) {
  auto field = std::make_unique<field_mapping>();
  field->name = name;
  field->type = type;
  field->type_name = name_of(type);
  const bool has_terms = type == field_type::keyword || type == field_type::ip;
  if (has_terms)
    field->layout = {.postings = postings_detail::documents, .column = column_kind::ordinals};
  else if (has_keys(type) || type == field_type::geo_point)
    field->layout.column = column_kind::numbers;
  return field;
}

field_type unmapped_type_named(std::string_view name) {
  if (name == "string" || name == "wildcard" || name == "flattened" || name == "constant_keyword")
    return field_type::keyword;
  if (const std::optional<field_type> type = field_type_named(name))
    return *type;
  throw error{errors::illegal_argument, "No mapper found for type [{}]", name};
}

/// Whether keys of one type must change to be keys of the other.
bool needs_conversion(field_type from, field_type to) noexcept {
  const auto is_own_key = [](field_type type) {
    return is_integral(type) || is_date(type) || type == field_type::boolean;
  };
  return from != to && (!is_own_key(from) || !is_own_key(to) || (is_date(from) && is_date(to)));
}

/// Whether root documents hold copies of the values of the nested documents at `path`.
bool is_included_in_root(const mapping& fields, std::string_view path) {
  for (; !path.empty(); path = fields.nested_parent(path)) {
    const object_mapping& object =
        *std::ranges::find(fields.compiled().objects, path, &object_mapping::path);
    if (object.include_in_root || !object.include_in_parent)
      return object.include_in_root;
  }
  return true;
}

query read_filter(const nested_sort_request& level, const sort_context& context) {
  if (level.filter == nullptr)
    return {match_all_query{}};
  query_reader reader{&context.fields, context.queries};
  reader.nested_path() = level.path;
  return rewrite(expand(reader.read(*level.filter), context.documents));
}

std::optional<nested_selection> select_nested(const sort_request& request,
                                              const field_mapping& field,
                                              const sort_context& context) {
  if (request.nested.empty()) {
    if (context.nested_path.empty() && !is_included_in_root(context.fields, field.nested_path))
      throw error{errors::query_shard,
                  "it is mandatory to set the [nested] option on the nested sort field: [{}].",
                  field.name};
    return std::nullopt;
  }
  nested_selection chosen{
      &context.documents, context.nested_path, {}, request.nested.front().max_children};
  for (const nested_sort_request& level : request.nested) {
    if (!context.fields.is_nested(level.path))
      throw error{errors::query_shard, "[nested] failed to find nested object under path [{}]",
                  level.path};
    // Inner hits are at that level already.
    if (level.path != context.nested_path)
      chosen.levels.push_back({level.path, read_filter(level, context)});
  }
  return chosen.levels.empty() ? std::nullopt : std::optional{std::move(chosen)};
}

}  // namespace

std::unique_ptr<field_mapping> absent_sort_field(const sort_request& request,
                                                 const mapping& fields) {
  if (const field_mapping* mapped = fields.find(request.field)) {
    const bool is_constant =
        mapped->type == field_type::index_name || mapped->type == field_type::constant_keyword;
    return is_constant ? make_absent_field(mapped->name, field_type::keyword) : nullptr;
  }
  if (!request.unmapped_type.empty())
    return make_absent_field(request.field, unmapped_type_named(request.unmapped_type));
  if (request.distance)
    throw error{errors::illegal_argument,
                "failed to find mapper for [{}] for geo distance based sort", request.field};
  throw error{errors::query_shard, "No mapping found for [{}] in order to sort on", request.field};
}

field_type sorted_type(const sort_request& request, const field_mapping& field) {
  if (request.distance) {
    if (field.type != field_type::geo_point || !field.doc_values)
      throw error{errors::illegal_argument,
                  "unable to apply geo distance sort to field [{}] of type [{}]: it must be a "
                  "geo_point with doc values",
                  request.field, field.type_name};
    return field_type::float64;
  }
  require_sortable(field);
  if (!has_keys(field.type) && request.mode > value_mode::max)
    throw error{errors::query_shard, "we only support AVG, MEDIAN and SUM on number based fields"};
  if (!has_keys(field.type) && request.numeric_type)
    throw error{errors::query_shard,
                "[numeric_type] option cannot be set on a non-numeric field, got {}",
                name_of(field.type)};
  if (request.numeric_type == field_type::date_nanos && !is_date(field.type))
    throw error{errors::illegal_argument,
                "[numeric_type] [date_nanos] needs a date, but [{}] is of type [{}]", request.field,
                name_of(field.type)};
  const field_type type = request.numeric_type.value_or(
      field.type == field_type::scaled_float ? field_type::float64 : field.type);
  if (request.format && !is_date(type))
    throw error{errors::illegal_argument, "Field [{}] of type [{}] does not support custom formats",
                field.name, name_of(field.type)};
  return type;
}

std::shared_ptr<const sort_derivation> derive_sort(const sort_request& request,
                                                   const field_mapping& field,
                                                   const sort_context& context) {
  sort_derivation how{sorted_type(request, field),
                      request.mode.value_or(request.descending ? value_mode::max : value_mode::min),
                      request.distance, select_nested(request, field, context)};
  if (how.mode <= value_mode::max && !how.nested && field.term_prefix.empty() &&
      !needs_conversion(field.type, how.type))
    return nullptr;
  return std::make_shared<const sort_derivation>(std::move(how));
}

}  // namespace troupe
