#include "engine/analysis/analyzer.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe {
namespace {

std::shared_ptr<const analyzer> analyzer_named(const mapping_settings& index,
                                               std::string_view name) {
  auto found = index.analysis.find_analyzer(name);
  if (!found)
    throw error{errors::illegal_argument, "analyzer [{}] has not been configured in mappings",
                name};
  return found;
}

void set_analyzers(field_mapping& field, const definition& defined, const mapping_settings& index) {
  const auto choose = [&](std::string_view parameter, std::string_view index_default,
                          const std::shared_ptr<const analyzer>& otherwise) {
    if (defined.has(parameter))
      return analyzer_named(index, defined.text(parameter));
    const bool any_named = defined.has("analyzer") || defined.has("search_analyzer");
    const auto preferred = any_named ? nullptr : index.analysis.find_analyzer(index_default);
    return preferred ? preferred : otherwise;
  };
  field.index_analyzer = analyzer_named(index, defined.text("analyzer"));
  field.search_analyzer = choose("search_analyzer", "default_search", field.index_analyzer);
  field.phrase_analyzer =
      choose("search_quote_analyzer", "default_search_quoted", field.search_analyzer);
}

/// For text and keywords.
void set_postings(field_mapping& field, const definition& defined, const mapping_settings& index) {
  const std::string name = defined.has("similarity") ? defined.text("similarity") : "default";
  const auto similarity = index.similarities.find(name);
  if (similarity == index.similarities.end())
    throw error{errors::mapper_parsing, "Unknown Similarity type [{}] for field [{}]", name,
                field.name};
  field.similarity = similarity->second;
  if (!field.indexed)
    return;
  const std::string options = defined.text("index_options");
  field.layout.postings =
      options == "freqs" ? postings_detail::frequencies : postings_detail::positions;
  if (options == "docs")
    field.layout.postings = postings_detail::documents;
  field.layout.norms = defined.flag("norms");
}

void compile_text(field_mapping& field, const definition& defined, const mapping_settings& index) {
  set_analyzers(field, defined, index);
  set_postings(field, defined, index);
  field.position_gap = field.index_analyzer->position_gap();
  if (!defined.has("position_increment_gap"))
    return;
  if (field.layout.postings != postings_detail::positions)
    throw error{errors::illegal_argument,
                "Cannot set position_increment_gap on field [{}] without positions enabled",
                field.name};
  field.position_gap = defined.count("position_increment_gap");
}

void compile_keyword(field_mapping& field, const definition& defined,
                     const mapping_settings& index) {
  set_postings(field, defined, index);
  field.ignore_above =
      defined.has("ignore_above") ? defined.count("ignore_above") : index.ignore_above;
  if (defined.flag("split_queries_on_whitespace"))
    field.search_analyzer = field.phrase_analyzer = built_in_analyzer("whitespace");
  if (!defined.has("normalizer"))
    return;
  field.normalizer = index.analysis.find_normalizer(defined.text("normalizer"));
  if (!field.normalizer)
    throw error{errors::mapper_parsing, "normalizer [{}] not found for field [{}]",
                defined.text("normalizer"), field.name};
}

std::shared_ptr<const date_format> format_of(const definition& defined, std::string_view name) {
  static const auto standard = std::make_shared<const date_format>(date_format::standard());
  try {
    return defined.has("format") ? std::make_shared<date_format>(defined.text("format")) : standard;
  } catch (const error& cause) {
    throw error{errors::illegal_argument, "Error parsing [format] on field [{}]: {}", name,
                cause.reason()};
  }
}

void set_null_value(field_mapping& field, std::string_view json) {
  field.null_value = std::make_shared<const json_document>(json);
  try {
    if (has_keys(field.type))
      static_cast<void>(parse_key(field, field.null_value->root()));
    else
      static_cast<void>(parse_term(field, field.null_value->root().text()));
  } catch (const error& cause) {
    throw error{errors::mapper_parsing, "Error parsing [null_value] on field [{}]: {}", field.name,
                cause.reason()};
  }
}

/// A field that is indexed or has doc values can be searched, so it gets what searching needs.
void set_exact_layout(field_mapping& field) {
  if (field.type == field_type::binary || !(field.indexed || field.doc_values))
    return;
  field_layout& layout = field.layout;
  const bool has_terms = !has_keys(field.type) || field.type == field_type::boolean;
  if (has_terms && layout.postings == postings_detail::none)
    layout.postings = postings_detail::documents;
  if (has_keys(field.type))
    layout.column = column_kind::numbers;
  else if (field.doc_values)
    layout.column = column_kind::ordinals;
  layout.number_index = !has_terms && field.indexed;
}

}  // namespace

field_mapping compile_field(std::string name, const definition& defined,
                            const mapping_settings& index) {
  const auto flag_or = [&defined](std::string_view parameter, bool fallback) {
    return defined.has(parameter) ? defined.flag(parameter) : fallback;
  };
  field_mapping field;
  field.name = std::move(name);
  field.type = field_type_named(defined.type).value_or(field_type::keyword);
  field.indexed = defined.flag("index");
  field.doc_values = defined.flag("doc_values");
  field.stored = defined.flag("store");
  field.coerce = flag_or("coerce", index.coerce);
  field.ignore_malformed = !defined.json("ignore_malformed").empty() &&
                           flag_or("ignore_malformed", index.ignore_malformed);
  field.copy_to = defined.texts("copy_to");
  if (field.type == field_type::keyword)
    compile_keyword(field, defined, index);
  if (field.type == field_type::date)
    field.format = format_of(defined, field.name);
  if (field.type == field_type::text)
    compile_text(field, defined, index);
  else
    set_exact_layout(field);
  if (defined.has("null_value"))
    set_null_value(field, defined.json("null_value"));
  return field;
}

}  // namespace troupe
