#include <cmath>
#include <utility>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/completion.hpp"
#include "engine/mapping/date_locale.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/geo_point.hpp"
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
  field.index_analyzer->require_fit_for_indexing(defined.text("analyzer"));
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
  if (options == "freqs")
    field.layout.postings = postings_detail::frequencies;
  else if (options != "docs" && field.type == field_type::text)
    field.layout.postings = postings_detail::positions;
  else
    field.layout.postings = postings_detail::documents;
  field.layout.norms = defined.flag("norms");
  field.has_offsets = options == "offsets";
}

void set_term_vector(field_mapping& field, std::string_view wanted) {
  field.term_vector = {.stored = !wanted.empty() && wanted != "no",
                       .positions = wanted.find("positions") != std::string_view::npos,
                       .offsets = wanted.find("offsets") != std::string_view::npos};
  field.has_offsets = field.has_offsets || field.term_vector.offsets;
}

void compile_text(field_mapping& field, const definition& defined, const mapping_settings& index) {
  set_analyzers(field, defined, index);
  set_postings(field, defined, index);
  set_term_vector(field, defined.text("term_vector"));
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
  if (!defined.has("format") && !defined.has("locale") && defined.type != "date_nanos")
    return standard;
  try {
    return std::make_shared<const date_format>(defined.text("format"),
                                               date_names_in(defined.text("locale")));
  } catch (const error& cause) {
    throw error{errors::illegal_argument, "Error parsing [format] on field [{}]: {}", name,
                cause.reason()};
  }
}

double scaling_factor_of(const definition& defined) {
  if (!defined.has("scaling_factor"))
    throw error{errors::illegal_argument, "Field [scaling_factor] is required"};
  const double factor = json_document{defined.json("scaling_factor")}.root().as_double();
  if (!std::isfinite(factor) || factor <= 0)
    throw error{errors::illegal_argument, "[scaling_factor] must be a positive number, got [{}]",
                defined.json("scaling_factor")};
  return factor;
}

/// Null for most types. `add_derived_fields` makes those that point at other fields.
std::shared_ptr<const field_extras> extras_of(const field_mapping& field, const definition& defined,
                                              const mapping_settings& index) {
  field_extras extras;
  if (field.type == field_type::constant_keyword) {
    if (defined.has("value"))
      extras.constant = defined.text("value");
  } else if (field.type == field_type::geo_point) {
    extras.ignore_z_value = defined.flag("ignore_z_value");
  } else if (defined.type == "token_count") {
    if (!defined.has("analyzer"))
      throw error{errors::mapper_parsing, "Analyzer must be set for field [{}] but wasn't.",
                  field.name};
    extras.counter = analyzer_named(index, defined.text("analyzer"));
    extras.counts_removed_tokens = defined.flag("enable_position_increments");
  } else {
    return nullptr;
  }
  return std::make_shared<const field_extras>(std::move(extras));
}

void set_null_value(field_mapping& field, std::string_view json) {
  field.null_value = std::make_shared<const json_document>(json);
  try {
    if (has_keys(field.type))
      static_cast<void>(parse_key(field, field.null_value->root()));
    else if (field.type == field_type::geo_point)
      static_cast<void>(parse_point(field, field.null_value->root()));
    else
      static_cast<void>(parse_term(field, field.null_value->root().text()));
  } catch (const error& cause) {
    throw error{errors::mapper_parsing, "Error parsing [null_value] on field [{}]: {}", field.name,
                cause.reason()};
  }
}

/// Sets what a field of any type has.
field_mapping plain_field(std::string name, const definition& defined,
                          const mapping_settings& index) {
  const auto flag_or = [&defined](std::string_view parameter, bool fallback) {
    return defined.has(parameter) ? defined.flag(parameter) : fallback;
  };
  field_mapping field;
  field.name = std::move(name);
  field.type = field_type_named(defined.type).value_or(field_type::keyword);
  field.type_name = defined.type;
  field.indexed = defined.json("index") != "false" && field.type != field_type::binary;
  field.doc_values = defined.flag("doc_values") || field.type == field_type::constant_keyword;
  field.stored = defined.flag("store");
  field.coerce = flag_or("coerce", index.coerce);
  field.ignore_malformed = !defined.json("ignore_malformed").empty() &&
                           flag_or("ignore_malformed", index.ignore_malformed);
  field.is_unscored = defined.type == "match_only_text" || defined.type == "wildcard";
  field.copy_to = defined.texts("copy_to");
  return field;
}

}  // namespace

field_layout exact_layout(const field_mapping& field) noexcept {
  // A field that is indexed or has doc values can be searched, so it gets what searching needs.
  if (field.type == field_type::binary || field.type == field_type::constant_keyword ||
      !(field.indexed || field.doc_values))
    return {};
  field_layout layout = field.layout;
  const bool has_numbers = has_keys(field.type) || field.type == field_type::geo_point;
  const bool has_terms = !has_numbers || field.type == field_type::boolean;
  if (has_terms && layout.postings == postings_detail::none)
    layout.postings = postings_detail::documents;
  if (has_numbers)
    layout.column = column_kind::numbers;
  else if (field.doc_values || field.type == field_type::range)
    layout.column = column_kind::ordinals;
  layout.number_index = !has_terms && field.indexed;
  return layout;
}

field_mapping compile_field(std::string name, const definition& defined,
                            const mapping_settings& index) {
  field_mapping field = plain_field(std::move(name), defined, index);
  if (defined.type == "alias") {
    if (!defined.has("path"))
      throw error{errors::mapper_parsing, "The [path] property must be specified for field [{}].",
                  field.name};
    return field;
  }
  field.extras = extras_of(field, defined, index);
  if (field.type == field_type::keyword)
    compile_keyword(field, defined, index);
  if (!defined.json("format").empty())
    field.format = format_of(defined, field.name);
  if (field.type == field_type::scaled_float)
    field.scaling_factor = scaling_factor_of(defined);
  if (field.type == field_type::text)
    compile_text(field, defined, index);
  else if (field.type == field_type::completion)
    compile_completion(field, defined, index);
  else
    field.layout = exact_layout(field);
  if (defined.has("null_value"))
    set_null_value(field, defined.json("null_value"));
  return field;
}

}  // namespace troupe
