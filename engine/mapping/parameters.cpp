#include "engine/mapping/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/utf8.hpp"
#include "engine/mapping/completion.hpp"

namespace troupe {
namespace {

using enum parameter::form;
using enum parameter::change;
using enum parameter::printing;
using parameter_list = std::vector<parameter>;
using type_table = std::map<std::string_view, parameter_list>;

constexpr std::int64_t longest_indexed_prefix = 19;

/// Fills the table with the types of fields.
class field_types {
public:
  explicit field_types(type_table& types) : types_(types) {}

  void add_all() {
    add_texts();
    add_keywords();
    add_numbers();
    add_dates();
    add_others();
  }

private:
  void add(std::string_view type, parameter_list parameters) {
    parameters.push_back(meta_);
    parameters.push_back({"copy_to", texts, "[]", freely});
    types_.emplace(type, std::move(parameters));
  }

  void add_texts() {
    const parameter_list analyzed{index_,
                                  store_,
                                  {"analyzer", text, R"("default")", never, if_given},
                                  {"search_analyzer", text, R"("default")", freely, if_given},
                                  {"search_quote_analyzer", text, R"("default")", freely, if_given},
                                  {"position_increment_gap", count, "100", never, if_given}};
    const parameter_list scored{
        {"index_options",
         text,
         R"("positions")",
         never,
         if_changed,
         {"docs", "freqs", "positions", "offsets"}},
        {"norms", boolean, "true", to_false},
        {"term_vector",
         text,
         R"("no")",
         never,
         if_changed,
         {"no", "yes", "with_positions", "with_offsets", "with_positions_offsets",
          "with_positions_payloads", "with_positions_offsets_payloads"}},
        similarity_};
    const auto scored_with = [&](parameter_list own) {
      own.insert(own.begin(), scored.begin(), scored.end());
      own.insert(own.begin(), analyzed.begin(), analyzed.end());
      return own;
    };
    add("text", scored_with({eager_,
                             {"fielddata", boolean, "false", freely},
                             {"index_prefixes", prefix_lengths, "null"},
                             {"index_phrases", boolean, "false"}}));
    add("search_as_you_type",
        scored_with({{"doc_values", boolean, "false", never, always, {"false"}},
                     {"max_shingle_size", count, "3", never, always}}));
    add("match_only_text", analyzed);
    add("completion", {{"analyzer", text, R"("simple")", never, always},
                       {"search_analyzer", text, R"("simple")", freely, if_given},
                       {"preserve_separators", boolean, "true", never, always},
                       {"preserve_position_increments", boolean, "true", never, always},
                       {"max_input_length", count, "50", freely, always},
                       {"contexts", completion_contexts, "null"}});
  }

  void add_keywords() {
    const parameter ignore_above{"ignore_above", count, "2147483647", freely};
    const parameter options{"index_options", text,       R"("docs")",
                            never,           if_changed, {"docs", "freqs"}};
    const parameter normalizer{"normalizer", text, "null"};
    const parameter split{"split_queries_on_whitespace", boolean, "false", freely};
    add("keyword", {index_,
                    doc_values_,
                    store_,
                    null_text_,
                    eager_,
                    ignore_above,
                    options,
                    {"norms", boolean, "false", to_false},
                    similarity_,
                    normalizer,
                    split});
    add("wildcard", {doc_values_, null_text_, ignore_above, normalizer});
    add("constant_keyword", {{"value", text, "null", once}});
    types_["flattened"] = {index_,     doc_values_, {"depth_limit", count, "20", freely},
                           null_text_, eager_,      ignore_above,
                           options,    similarity_, split,
                           meta_};
  }

  void add_numbers() {
    const auto number = [this](parameter::form value) -> parameter_list {
      return {
          index_, doc_values_, store_, ignore_malformed_, coerce_, {"null_value", value, "null"}};
    };
    for (const std::string_view type : {"byte", "short", "integer", "long"})
      add(type, number(integer));
    for (const std::string_view type : {"half_float", "float", "double", "scaled_float"})
      add(type, number(real));
    types_["scaled_float"].push_back({"scaling_factor", real, "null"});
    add("unsigned_long", number(any));
    add("token_count", {index_,
                        doc_values_,
                        store_,
                        {"analyzer", text, "null", freely},
                        {"null_value", integer, "null"},
                        {"enable_position_increments", boolean, "true"}});
    for (const std::string_view type :
         {"integer_range", "long_range", "float_range", "double_range", "ip_range"})
      add(type, {index_, doc_values_, store_, coerce_});
  }

  void add_dates() {
    const parameter format{"format", text, R"("strict_date_optional_time||epoch_millis")"};
    const parameter nanos{"format", text, R"("strict_date_optional_time_nanos||epoch_millis")"};
    const parameter locale{"locale", text, R"("")"};
    add("date", {index_, doc_values_, store_, format, locale, null_text_, ignore_malformed_});
    add("date_nanos", {index_, doc_values_, store_, nanos, locale, null_text_, ignore_malformed_});
    add("date_range", {index_, doc_values_, store_, coerce_, format, locale});
  }

  void add_others() {
    add("boolean",
        {doc_values_, index_, {"null_value", boolean, "null"}, store_, ignore_malformed_});
    add("ip", {index_, doc_values_, store_, ignore_malformed_, null_text_});
    add("binary", {store_, {"doc_values", boolean, "false"}});
    add("geo_point", {index_,
                      doc_values_,
                      store_,
                      ignore_malformed_,
                      {"ignore_z_value", boolean, "true", freely, if_given},
                      {"null_value", any, "null"}});
    types_["alias"] = {{"path", text, "null", freely}};
  }

  type_table& types_;
  const parameter index_{"index", boolean, "true"};
  const parameter doc_values_{"doc_values", boolean, "true"};
  const parameter store_{"store", boolean, "false"};
  const parameter coerce_{"coerce", boolean, "true", freely, if_given};
  const parameter ignore_malformed_{"ignore_malformed", boolean, "false", freely, if_given};
  const parameter similarity_{"similarity", text, "null"};
  const parameter eager_{"eager_global_ordinals", boolean, "false", freely};
  const parameter null_text_{"null_value", text, "null"};
  const parameter meta_{"meta", labels, "{}", freely};
};

void add_object_types(type_table& types) {
  const parameter dynamic{"dynamic", text,     R"("true")",
                          freely,    if_given, {"true", "false", "strict"}};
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
                      {"dynamic_templates", array, "null", freely},
                      {"date_detection", boolean, "true", freely, if_given},
                      {"numeric_detection", boolean, "false", freely, if_given}};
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

void write_prefix_lengths(json_writer& out, const json_value& value, std::string_view owner) {
  std::int64_t least = 2;
  std::int64_t most = 5;
  for (const json_value& option : value.as_object()) {
    if (option.key() != "min_chars" && option.key() != "max_chars")
      throw error{errors::mapper_parsing,
                  "Mapping definition for [{}] has unsupported parameters:  [{} : {}]", owner,
                  option.key(), option.raw()};
    (option.key() == "min_chars" ? least : most) = option.as_integer();
  }
  if (least > most)
    throw error{errors::illegal_argument, "min_chars [{}] must be less than max_chars [{}]", least,
                most};
  if (least < 1)
    throw error{errors::illegal_argument, "min_chars [{}] must be greater than zero", least};
  if (most > longest_indexed_prefix)
    throw error{errors::illegal_argument, "max_chars [{}] must be less than {}", most,
                longest_indexed_prefix + 1};
  out.begin_object().key("min_chars").integer(least).key("max_chars").integer(most).end_object();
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
    case array:
      out.compact(value.as_array());
      break;
    case any:
      out.compact(value);
      break;
    case completion_contexts:
      return canonical_contexts(value);
    case prefix_lengths:
      write_prefix_lengths(out, value, owner);
      break;
  }
  return json;
}

const std::vector<parameter>* parameters_of(std::string_view type) {
  static const type_table types = [] {
    type_table all;
    field_types{all}.add_all();
    add_object_types(all);
    return all;
  }();
  const auto found = types.find(type);
  return found == types.end() ? nullptr : &found->second;
}

bool is_unsupported_type(std::string_view type) {
  constexpr auto names = std::to_array<std::string_view>(
      {"aggregate_metric_double", "dense_vector", "flat_object", "geo_shape", "histogram", "join",
       "knn_vector", "passthrough", "percolator", "point", "rank_feature", "rank_features",
       "semantic_text", "shape", "sparse_vector", "version"});
  return std::ranges::find(names, type) != names.end();
}

}  // namespace troupe
