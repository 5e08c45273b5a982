#include "engine/mapping/dynamic_template.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <optional>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/mapping/compiled_mapping.hpp"

namespace troupe {
namespace {

/// In the order of `detected_type`.
constexpr auto detected_names = std::to_array<std::string_view>(
    {"object", "string", "long", "double", "boolean", "date", "binary"});

constexpr auto rule_names = std::to_array<std::string_view>(
    {"match", "unmatch", "path_match", "path_unmatch", "match_mapping_type", "unmatch_mapping_type",
     "match_pattern", "mapping"});

std::vector<std::string> type_names_in(const json_value* given) {
  std::vector<std::string> names =
      given == nullptr ? std::vector<std::string>{} : given->as_texts();
  for (const std::string& name : names)
    if (name != "*" && std::ranges::find(detected_names, name) == detected_names.end())
      throw error{errors::illegal_argument,
                  "No field type matched on [{}], possible values are [{}]", name,
                  fmt::join(detected_names, ", ")};
  return names;
}

bool uses_regular_expressions(const json_value& rules) {
  const json_value* given = rules.find("match_pattern");
  const std::string_view syntax = given == nullptr ? "simple" : given->as_text();
  if (syntax != "simple" && syntax != "regex")
    throw error{errors::illegal_argument, "No matching pattern matched on [{}]", syntax};
  return syntax == "regex";
}

const json_value& rules_of(const json_value& entry) {
  if (!entry.is(json_kind::object) || entry.size() != 1)
    throw error{errors::mapper_parsing, "A dynamic template must be defined with a name"};
  const json_value& rules = entry.begin()->as_object();
  for (const json_value& rule : rules) {
    if (rule.key() == "runtime")
      throw error{errors::mapper_parsing, "[runtime] in dynamic template [{}] is not supported",
                  rules.key()};
    if (std::ranges::find(rule_names, rule.key()) == rule_names.end())
      throw error{errors::illegal_argument, "Illegal dynamic template parameter: [{}]", rule.key()};
  }
  if (rules.find("mapping") == nullptr)
    throw error{errors::mapper_parsing, "template [{}] must have either mapping or runtime set",
                rules.key()};
  return rules;
}

std::string with_type(const json_value& mapped) {
  std::string json;
  json_writer out{json};
  out.begin_object();
  if (mapped.find("type") == nullptr)
    out.key("type").string("{dynamic_type}");
  for (const json_value& member : mapped)
    out.key(member.key()).compact(member);
  out.end_object();
  return json;
}

std::string_view last_name_of(std::string_view path) noexcept {
  return path.substr(path.rfind('.') + 1);
}

}  // namespace

std::string_view default_type_of(detected_type detected) noexcept {
  if (detected == detected_type::string)
    return "text";
  return detected == detected_type::real ? "float"
                                         : detected_names[static_cast<std::size_t>(detected)];
}

dynamic_template::name_patterns::name_patterns(const json_value* given, bool are_regular) {
  if (given == nullptr)
    return;
  if (!are_regular) {
    wildcards_ = given->as_texts();
    return;
  }
  for (const std::string& pattern : given->as_texts()) {
    expressions_.push_back(std::make_shared<const RE2>(pattern, RE2::Quiet));
    if (!expressions_.back()->ok())
      throw error{errors::mapper_parsing,
                  "Pattern [{}] of type [regex] is invalid. Cannot create dynamic template: {}",
                  pattern, expressions_.back()->error()};
  }
}

bool dynamic_template::name_patterns::match(std::string_view name) const {
  for (const std::string& pattern : wildcards_)
    if (matches_wildcard(pattern, name))
      return true;
  for (const auto& expression : expressions_)
    if (RE2::FullMatch({name.data(), name.size()}, *expression))
      return true;
  return false;
}

dynamic_template::dynamic_template(const json_value& entry, const mapping_settings& index) {
  const json_value& rules = rules_of(entry);
  const bool are_regular = uses_regular_expressions(rules);
  match_ = {rules.find("match"), are_regular};
  unmatch_ = {rules.find("unmatch"), are_regular};
  path_match_ = {rules.find("path_match"), are_regular};
  path_unmatch_ = {rules.find("path_unmatch"), are_regular};
  choose_types(rules);
  mapping_ = with_type(rules.find("mapping")->as_object());
  check_mapping(rules, index);
}

void dynamic_template::choose_types(const json_value& rules) {
  std::vector<std::string> wanted = type_names_in(rules.find("match_mapping_type"));
  const std::vector<std::string> unwanted = type_names_in(rules.find("unmatch_mapping_type"));
  if (wanted.empty() && !(match_.empty() && path_match_.empty() && unwanted.empty()))
    wanted = {"*"};
  for (std::size_t place = 0; place < detected_names.size(); ++place) {
    const auto names_it = [place](std::string_view name) {
      return matches_wildcard(name, detected_names[place]);
    };
    if (std::ranges::any_of(wanted, names_it) && std::ranges::none_of(unwanted, names_it))
      types_.push_back(static_cast<detected_type>(place));
  }
}

void dynamic_template::check_mapping(const json_value& entry, const mapping_settings& index) const {
  if (mapping_.find("{name}") != std::string::npos)  // It may be valid for some names alone.
    return;
  const std::string path = fmt::format("__dynamic__{}", entry.key());
  std::optional<error> failure;
  for (const detected_type detected : types_) {
    try {
      if (const definition tried = define(path, detected); !tried.is_object())
        static_cast<void>(compile_field(path, tried, index));
      return;
    } catch (const error& cause) {
      failure = cause;
    }
  }
  if (failure)
    throw error{errors::illegal_argument, "dynamic template [{}] has invalid content [{}]: {}",
                entry.key(), entry.raw(), failure->reason()}
        .caused_by(*failure);
}

bool dynamic_template::matches(std::string_view path, detected_type detected) const {
  const std::string_view name = last_name_of(path);
  return std::ranges::find(types_, detected) != types_.end() &&
         (match_.empty() || match_.match(name)) && !unmatch_.match(name) &&
         (path_match_.empty() || path_match_.match(path)) && !path_unmatch_.match(path);
}

definition dynamic_template::define(const std::string& path, detected_type detected) const {
  std::string name;
  json_writer{name}.string(last_name_of(path));
  name = name.substr(1, name.size() - 2);
  const std::string type{default_type_of(detected)};
  const json_document filled{absl::StrReplaceAll(
      mapping_, {{"{name}", name}, {"{dynamic_type}", type}, {"{dynamicType}", type}})};
  return read_field(filled.root(), path);
}

}  // namespace troupe
