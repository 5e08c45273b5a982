#include "engine/mapping/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

using enum parameter::form;
using enum parameter::change;
using parameter_list = std::vector<parameter>;
using type_table = std::map<std::string_view, parameter_list>;

void add_field_types(type_table& types) {
  const parameter index{"index", boolean, "true"};
  const parameter doc_values{"doc_values", boolean, "true"};
  const parameter store{"store", boolean, "false"};
  const parameter ignore_malformed{"ignore_malformed", boolean, "false", freely, true};
  const parameter similarity{"similarity", text, "null"};
  const parameter eager{"eager_global_ordinals", boolean, "false", freely};
  const parameter null_text{"null_value", text, "null"};
  const auto add = [&types](std::string_view type, parameter_list parameters) {
    parameters.push_back({"meta", labels, "{}", freely});
    parameters.push_back({"copy_to", texts, "[]", freely});
    types.emplace(type, std::move(parameters));
  };
  const auto add_number = [&](std::string_view type, parameter::form value) {
    add(type, {index,
               doc_values,
               store,
               ignore_malformed,
               {"coerce", boolean, "true", freely, true},
               {"null_value", value, "null"}});
  };

  add("text", {index,
               store,
               {"index_options",
                text,
                R"("positions")",
                never,
                false,
                {"docs", "freqs", "positions", "offsets"}},
               {"norms", boolean, "true", to_false},
               {"term_vector",
                text,
                R"("no")",
                never,
                false,
                {"no", "yes", "with_positions", "with_offsets", "with_positions_offsets",
                 "with_positions_payloads", "with_positions_offsets_payloads"}},
               {"analyzer", text, R"("default")", never, true},
               {"search_analyzer", text, R"("default")", freely, true},
               {"search_quote_analyzer", text, R"("default")", freely, true},
               similarity,
               eager,
               {"position_increment_gap", count, "100", never, true},
               {"fielddata", boolean, "false", freely},
               {"index_prefixes", object, "null"},
               {"index_phrases", boolean, "false"}});
  add("keyword", {index,
                  doc_values,
                  store,
                  null_text,
                  eager,
                  {"ignore_above", count, "2147483647", freely},
                  {"index_options", text, R"("docs")", never, false, {"docs", "freqs"}},
                  {"norms", boolean, "false", to_false},
                  similarity,
                  {"normalizer", text, "null"},
                  {"split_queries_on_whitespace", boolean, "false", freely}});
  for (const std::string_view type : {"byte", "short", "integer", "long"})
    add_number(type, integer);
  for (const std::string_view type : {"half_float", "float", "double"})
    add_number(type, real);
  add("boolean", {doc_values, index, {"null_value", boolean, "null"}, store, ignore_malformed});
  add("date", {index,
               doc_values,
               store,
               {"format", text, R"("strict_date_optional_time||epoch_millis")"},
               {"locale", text, R"("")", never, false, {"", "ROOT", "en", "en-US", "en_US"}},
               null_text,
               ignore_malformed});
  add("ip", {index, doc_values, store, ignore_malformed, null_text});
  add("binary", {store, {"doc_values", boolean, "false"}});
}

void add_object_types(type_table& types) {
  const parameter dynamic{"dynamic", text, R"("true")", freely, true, {"true", "false", "strict"}};
  const parameter enabled{"enabled", boolean, "true"};
  types["object"] = {dynamic, enabled};
  types["nested"] = {{"include_in_parent", boolean, "false"},
                     {"include_in_root", boolean, "false"},
                     dynamic,
                     enabled};
  types[root_type] = {dynamic,
                      enabled,
                      {"_meta", object, "null", freely},
                      {"dynamic_date_formats", texts, "null", freely},
                      {"dynamic_templates", empty_list, "null", freely},
                      {"date_detection", boolean, "true", freely, true},
                      {"numeric_detection", boolean, "false", freely, true}};
  types[source_type] = {enabled, {"includes", texts, "[]"}, {"excludes", texts, "[]"}};
  types["_routing"] = {{"required", boolean, "false"}};
}

void write_labels(json_writer& out, const json_value& value, std::string_view owner) {
  std::map<std::string_view, std::string_view> sorted;
  if (value.as_object().size() > 5)
    throw error{errors::mapper_parsing,
                "[meta] can't have more than 5 entries, but got {} on field [{}]", value.size(),
                owner};
  for (const json_value& label : value) {
    if (utf16_size(label.key()) > 20)
      throw error{errors::mapper_parsing,
                  "[meta] keys can't be longer than 20 chars, but got [{}] for field [{}]",
                  label.key(), owner};
    if (!label.is(json_kind::string))
      throw error{errors::mapper_parsing,
                  "[meta] values can only be strings, but got [{}] for field [{}]", label.raw(),
                  owner};
    if (utf16_size(label.text()) > 50)
      throw error{errors::mapper_parsing,
                  "[meta] values can't be longer than 50 chars, but got [{}] for field [{}]",
                  label.text(), owner};
    sorted.emplace(label.key(), label.text());
  }
  out.begin_object();
  for (const auto& [key, label] : sorted)
    out.key(key).string(label);
  out.end_object();
}

}  // namespace

std::string parameter::canonical(const json_value& value, std::string_view owner) const {
  if (!choices.empty() && std::ranges::find(choices, value.as_text()) == choices.end())
    throw error{errors::mapper_parsing,
                "Unknown value [{}] for field [{}] on [{}] - accepted values are [{}]",
                value.text(),
                name,
                owner,
                fmt::join(choices, ", ")};
  std::string json;
  json_writer out{json};
  switch (holds) {
    case boolean:
      out.boolean(value.as_bool());
      break;
    case count:
      if (value.as_integer() < 0 || value.as_integer() > std::numeric_limits<std::int32_t>::max())
        throw error{errors::illegal_argument, "[{}] must be positive, got [{}]", name,
                    value.text()};
      [[fallthrough]];
    case integer:
      out.integer(value.as_integer());
      break;
    case real:
      out.real(value.as_double());
      break;
    case text:
      out.string(value.as_text());
      break;
    case texts:
      out.begin_array();
      for (const std::string& each : value.as_texts())
        out.string(each);
      out.end_array();
      break;
    case labels:
      write_labels(out, value, owner);
      break;
    case object:
      out.compact(value.as_object());
      break;
    case empty_list:
      if (!value.as_array().empty())
        throw error{errors::mapper_parsing, "[{}] is not supported yet", name};
      out.compact(value);
      break;
  }
  return json;
}

const std::vector<parameter>* parameters_of(std::string_view type) {
  static const type_table types = [] {
    type_table all;
    add_field_types(all);
    add_object_types(all);
    return all;
  }();
  const auto found = types.find(type);
  return found == types.end() ? nullptr : &found->second;
}

}  // namespace troupe
