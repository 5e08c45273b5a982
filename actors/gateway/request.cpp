#include "actors/gateway/request.hpp"

#include <algorithm>

#include "actors/cluster/names.hpp"
#include "engine/base/units.hpp"

namespace troupe {

request::request(std::string method, parameter_list parameters, std::string body)
    : method_(std::move(method)), parameters_(std::move(parameters)), body_(std::move(body)) {}

std::optional<std::string_view> request::find(std::string_view name) const noexcept {
  // Of repeated parameters, the last counts.
  const auto found = std::find_if(parameters_.rbegin(), parameters_.rend(),
                                  [name](const auto& each) { return each.first == name; });
  if (found == parameters_.rend())
    return std::nullopt;
  return found->second;
}

std::string_view request::text(std::string_view name, std::string_view fallback) const noexcept {
  return find(name).value_or(fallback);
}

std::vector<std::string> request::list(std::string_view name) const {
  const auto items = split_list(text(name));
  return {items.begin(), items.end()};
}

bool request::boolean(std::string_view name, bool fallback) const {
  const auto value = find(name);
  return value ? value->empty() || parse_boolean(*value, name) : fallback;
}

std::int64_t request::integer(std::string_view name, std::int64_t fallback) const {
  const auto value = find(name);
  return value ? parse_integer(*value, name) : fallback;
}

double request::real(std::string_view name, double fallback) const {
  const auto value = find(name);
  return value ? parse_real(*value, name) : fallback;
}

std::chrono::nanoseconds request::duration(std::string_view name,
                                           std::chrono::nanoseconds fallback) const {
  const auto value = find(name);
  return value ? parse_duration(*value, name) : fallback;
}

resolve_options request::index_options(resolve_options defaults) const {
  defaults.ignore_unavailable = boolean("ignore_unavailable", defaults.ignore_unavailable);
  defaults.allow_no_indices = boolean("allow_no_indices", defaults.allow_no_indices);
  if (const auto states = find("expand_wildcards"))
    defaults.set_expand_wildcards(*states);
  return defaults;
}

std::string_view request::required_body() const {
  if (body_.empty())
    throw error(errors::parse, "request body is required");
  return body_;
}

json_document request::json_body() const {
  json_document document{body_.empty() ? "{}" : body()};
  if (!document.root().is(json_kind::object))
    throw error(errors::parsing, "Expected [START_OBJECT] but found [{}]",
                document.root().token_name());
  return document;
}

}  // namespace troupe
