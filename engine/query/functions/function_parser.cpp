#include "engine/query/functions/function_parser.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>

#include "engine/base/date_math.hpp"
#include "engine/base/digits.hpp"
#include "engine/base/units.hpp"
#include "engine/index/format/term_filter.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe {
namespace {

double read_finite(const json_value& option) {
  const double number = option.as_double();
  if (!std::isfinite(number))
    throw error{errors::illegal_argument, "function_score : [{}] must be finite.", option.key()};
  return number;
}

void require_column(const field_mapping& field) {
  if (field.type != field_type::geo_point)
    require_sortable(field);
  else if (!field.doc_values)
    throw error{errors::illegal_argument, "field [{}] has no doc values to score by", field.name};
}

value_function read_value_function(const query_reader& reader, const json_value& body) {
  value_function function;
  for (const json_value& option : body) {
    const std::string_view key = option.key();
    if (key == "field")
      function.name = option.as_text();
    else if (key == "factor")
      function.factor = static_cast<float>(read_finite(option));
    else if (key == "missing")
      function.missing = read_finite(option);
    else if (key == "modifier")
      function.modified_by = static_cast<value_function::modifier>(
          read_choice(option, value_function::modifier_names));
    else
      throw error{errors::parsing, "field_value_factor query does not support [{}]", key};
  }
  if (function.name.empty())
    throw error{errors::parsing, "[field_value_factor] required field 'field' missing"};
  function.field = reader.find(function.name);
  if (function.field != nullptr) {
    require_column(*function.field);
    if (!has_keys(function.field->type))
      throw error{errors::illegal_argument,
                  "[field_value_factor] needs a numeric field, but [{}] is of type [{}]",
                  function.name, function.field->type_name};
  } else if (reader.fields() != nullptr && !function.missing) {
    throw error{errors::illegal_argument,
                "Unable to find a field mapper for field [{}]. No 'missing' value defined.",
                function.name};
  }
  return function;
}

/// The options of a decay whose meaning depends on the field's type. Null where absent.
struct decay_options {
  const json_value* origin = nullptr;
  const json_value* scale = nullptr;
  const json_value* offset = nullptr;
};

double read_millis(const json_value& option) {
  const auto time =
      parse_duration(option.as_text(), fmt::format("DecayFunctionParser.{}", option.key()));
  return static_cast<double>(std::chrono::floor<std::chrono::milliseconds>(time).count());
}

void place_decay(const decay_options& given, std::int64_t now, decay_function& function) {
  const field_mapping& field = *function.field;
  double (*read_length)(const json_value&) = read_finite;
  if (is_date(field.type)) {
    if (given.scale == nullptr)
      throw error{errors::parse, "[scale] must be set for date fields."};
    function.origin = static_cast<double>(
        given.origin == nullptr ? now
                                : parse_date_math(given.origin->as_text(), *field.format, now));
    read_length = read_millis;
  } else if (field.type == field_type::geo_point) {
    if (given.origin == nullptr || given.scale == nullptr)
      throw error{errors::parse, "[origin] and [scale] must be set for geo fields."};
    function.origin = parse_geo_point(*given.origin);
    read_length = [](const json_value& option) { return parse_distance(option.as_text()); };
  } else if (has_keys(field.type) && field.type != field_type::boolean) {
    if (given.origin == nullptr || given.scale == nullptr)
      throw error{errors::parse, "both [scale] and [origin] must be set for numeric fields."};
    function.origin = read_finite(*given.origin);
  } else {
    throw error{errors::parsing,
                "field [{}] is of type [{}], but only numeric types are supported.", field.name,
                field.type_name};
  }
  function.scale = read_length(*given.scale);
  function.offset = given.offset == nullptr ? 0 : read_length(*given.offset);
}

decay_options read_decay_options(const json_value& target, decay_function& function) {
  decay_options given;
  for (const json_value& option : target) {
    const std::string_view key = option.key();
    if (key == "origin")
      given.origin = &option;
    else if (key == "scale")
      given.scale = &option;
    else if (key == "offset")
      given.offset = &option;
    else if (key == "decay")
      function.decay = read_finite(option);
    else
      throw error{errors::parse, "parameter [{}] not supported!", key};
  }
  return given;
}

void check_decay(const decay_function& function) {
  if (function.scale <= 0)
    throw error{errors::illegal_argument, "function_score : scale must be > 0.0."};
  if (function.decay <= 0 || function.decay >= 1)
    throw error{errors::illegal_argument, "function_score : decay must be in the range [0..1]."};
  if (function.offset < 0)
    throw error{errors::illegal_argument, "function_score : offset must be > 0.0"};
}

decay_function read_decay(const query_reader& reader, const json_value& body,
                          decay_function::curve shape) {
  decay_function function{.shape = shape};
  const json_value* target = nullptr;
  for (const json_value& member : body) {
    if (member.is(json_kind::object) && target == nullptr) {
      target = &member;
    } else if (member.key() != "multi_value_mode") {
      throw error{errors::parsing, "malformed score function score parameters."};
    } else if (const std::optional<value_mode> mode = value_mode_named(member.as_text())) {
      function.mode = *mode;
    } else {
      throw error{errors::illegal_argument, "Illegal sort mode: {}", member.text()};
    }
  }
  if (target == nullptr)
    throw error{errors::parsing, "malformed score function score parameters."};
  const decay_options given = read_decay_options(*target, function);
  if (reader.fields() == nullptr)
    return function;
  function.field = reader.find(target->key());
  if (function.field == nullptr)
    throw error{errors::parsing, "unknown field [{}]", target->key()};
  place_decay(given, reader.context().now, function);
  check_decay(function);
  require_column(*function.field);
  return function;
}

std::int64_t read_seed(const json_value& option) {
  std::int64_t seed = 0;
  if (option.is(json_kind::string))
    return static_cast<std::int32_t>(term_hash(option.text()));
  if (!option.is(json_kind::number) || !read_whole(option.text(), seed))
    throw error{errors::parsing, "random_score seed must be an int/long or string, not '{}'",
                option.token_name()};
  return seed;
}

random_function read_random(const query_reader& reader, const json_value& body) {
  random_function function{.seed = static_cast<std::int64_t>(reader.context().random_seed)};
  std::string_view name = body.find("seed") != nullptr ? id_field : std::string_view{};
  for (const json_value& option : body) {
    if (option.key() == "seed")
      function.seed = read_seed(option);
    else if (option.key() == "field")
      name = option.as_text();
    else
      throw error{errors::parsing, "random_score query does not support [{}]", option.key()};
  }
  function.salt = term_hash(fmt::format("{} {}", function.seed, reader.context().index_name));
  if (name.empty() || reader.fields() == nullptr)
    return function;
  // Every shard has the same sequence numbers, so its documents would tie with the others'.
  function.field = reader.find(name == seq_no_field ? id_field : name);
  if (function.field == nullptr)
    throw error{
        errors::query_shard,
        "Field [{}] is not mapped on [{}] and cannot be used as a source of random numbers.", name,
        reader.context().index_name};
  if (function.field->type != field_type::id)
    require_column(*function.field);
  return function;
}

}  // namespace

function_definition read_function(const query_reader& reader, const json_value& body) {
  const std::string_view name = body.key();
  if (name == "script_score")
    throw error{errors::parsing, "[script_score] is not supported: Troupe runs no scripts"};
  if (!body.is(json_kind::object))
    throw error{errors::parsing,
                "failed to parse [function_score] query. field [{}] is not supported", name};
  if (name == "field_value_factor")
    return read_value_function(reader, body);
  if (name == "random_score")
    return read_random(reader, body);
  const auto& curves = decay_function::curve_names;
  const auto* curve = std::ranges::find(curves, name);
  if (curve == curves.end())
    throw error{errors::parsing, "failed to parse [function_score] query. unknown function [{}]",
                name};
  return read_decay(reader, body, static_cast<decay_function::curve>(curve - curves.begin()));
}

std::size_t read_choice(const json_value& option, std::span<const std::string_view> names) {
  const std::string name = absl::AsciiStrToLower(std::string{option.as_text()});
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end())
    throw error{errors::illegal_argument, "illegal [{}] [{}], must be one of [{}]", option.key(),
                option.text(), fmt::join(names, ", ")};
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace troupe
