#include "engine/mapping/completion.hpp"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/definition.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/geo_point.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_contexts = 10;

/// The diagonal of a cell at the equator.
double cell_meters(std::size_t geohash_length) {
  constexpr double equatorial_radius = 6'378'137;
  constexpr double polar_radius = 6'356'752.314245;
  const geo_box cell = box_of_geohash(std::string(geohash_length, '0'));
  return std::hypot((cell.right - cell.left) * equatorial_radius,
                    (cell.top - cell.bottom) * polar_radius) *
         std::numbers::pi / 180;
}

/// A whole number is the length of a geohash. Anything else is a distance that a cell must span.
std::uint32_t read_precision(const json_value& value) {
  const std::string_view text = value.as_text();
  if (value.is(json_kind::number) && text.find_first_of(".eE") == std::string_view::npos) {
    if (value.as_integer() < 1 || std::cmp_greater(value.as_integer(), max_geohash_length))
      throw error{errors::illegal_argument, "precision must be between 1 and 12"};
    return static_cast<std::uint32_t>(value.as_integer());
  }
  const double meters = parse_distance(text);
  const auto length = std::clamp<std::size_t>(geohash_length_for(meters), 1, max_geohash_length);
  return static_cast<std::uint32_t>(length > 1 && cell_meters(length) < meters ? length - 1
                                                                               : length);
}

completion_context read_context(const json_value& options) {
  const auto required = [&options](std::string_view key) {
    const json_value* found = options.as_object().find(key);
    if (found == nullptr)
      throw error{errors::parse, "missing [{}] in context mapping", key};
    return std::string{found->as_text()};
  };
  completion_context context{required("name")};
  const std::string type = absl::AsciiStrToLower(required("type"));
  context.is_geo = type == "geo";
  if (!context.is_geo && type != "category")
    throw error{errors::illegal_argument, "No context type for [{}]", required("type")};
  for (const json_value& option : options) {
    if (option.key() == "path")
      context.path = option.as_text();
    else if (option.key() == "precision" && context.is_geo)
      context.precision = read_precision(option);
    else if (option.key() != "name" && option.key() != "type")
      throw error{errors::mapper_parsing,
                  "Mapping definition for [{}] has unsupported parameters:  [{} : {}]",
                  context.name, option.key(), option.raw()};
  }
  return context;
}

std::vector<completion_context> read_contexts(const json_value& value) {
  if (value.is_scalar())
    throw error{errors::parse, "expected a list or an entry of context mapping"};
  if (value.is(json_kind::object))
    return {read_context(value)};
  if (value.empty())
    throw error{errors::parse, "expected at least one context mapping"};
  if (value.size() > max_contexts)
    throw error{errors::illegal_argument,
                "Limit of completion field contexts [{}] has been exceeded", max_contexts};
  std::vector<completion_context> contexts;
  for (const json_value& each : value)
    contexts.push_back(read_context(each));
  return contexts;
}

}  // namespace

std::size_t completion_mapping::context_named(std::string_view name) const {
  const auto found = std::ranges::find(contexts, name, &completion_context::name);
  if (found != contexts.end())
    return static_cast<std::size_t>(found - contexts.begin());
  std::vector<std::string> names(contexts.size());
  std::ranges::transform(contexts, names.begin(), &completion_context::name);
  std::ranges::sort(names);
  throw error{errors::illegal_argument, "Unknown context name [{}], must be one of [{}]", name,
              fmt::join(names, ", ")};
}

std::string canonical_contexts(const json_value& contexts) {
  std::string json;
  json_writer out{json};
  out.begin_array();
  for (const completion_context& context : read_contexts(contexts)) {
    out.begin_object().key("name").string(context.name);
    out.key("type").string(context.is_geo ? "GEO" : "CATEGORY");
    if (context.is_geo)
      out.key("precision").integer(context.precision);
    if (!context.path.empty())
      out.key("path").string(context.path);
    out.end_object();
  }
  out.end_array();
  return json;
}

void compile_completion(field_mapping& field, const definition& defined,
                        const mapping_settings& index) {
  const auto analyzer_of = [&](std::string_view parameter) {
    auto found = index.analysis.find_analyzer(defined.text(parameter));
    if (!found)
      throw error{errors::illegal_argument, "analyzer [{}] has not been configured in mappings",
                  defined.text(parameter)};
    return found;
  };
  completion_mapping options{analyzer_of("analyzer"), defined.flag("preserve_separators"),
                             defined.flag("preserve_position_increments"),
                             defined.count("max_input_length")};
  options.index_analyzer->require_fit_for_indexing(defined.text("analyzer"));
  if (options.max_input_length == 0)
    throw error{errors::illegal_argument, "[max_input_length] must be > 0 but was [0]"};
  if (defined.has("contexts"))
    options.contexts = read_contexts(json_document{defined.json("contexts")}.root());
  field.indexed = true;
  field.doc_values = false;
  field.layout = {.postings = postings_detail::documents};
  field.search_analyzer =
      defined.has("search_analyzer") ? analyzer_of("search_analyzer") : options.index_analyzer;
  field.completion = std::make_shared<const completion_mapping>(std::move(options));
}

void check_context_paths(const field_mapping& field, const compiled_mapping& fields) {
  for (const completion_context& context : field.completion->contexts) {
    if (!context.is_geo || context.path.empty())
      continue;
    const field_mapping* target = fields.find(context.path);
    if (target == nullptr)
      throw error{errors::parse,
                  "field [{}] referenced in context [{}] is not defined in the mapping",
                  context.path, context.name};
    if (target->type != field_type::geo_point)
      throw error{errors::parse,
                  "field [{}] referenced in context [{}] must be mapped to geo_point, found [{}]",
                  context.path, context.name, name_of(target->type)};
  }
}

}  // namespace troupe
