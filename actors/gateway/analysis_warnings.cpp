#include "actors/gateway/analysis_warnings.hpp"

#include <fmt/format.h>

#include <set>

#include "actors/gateway/request.hpp"
#include "actors/gateway/responder.hpp"
#include "actors/runtime/outcome.hpp"
#include "engine/analysis/stage_catalog.hpp"
#include "engine/base/json.hpp"

namespace troupe {
namespace {

void collect_plugins(const json_value& value, std::set<std::string_view>& names) {
  const std::string_view key = value.key();
  if (value.is(json_kind::string) && is_chinese_plugin(value.text()) &&
      (key.ends_with("analyzer") || key.ends_with("tokenizer") || key.ends_with("type")))
    names.insert(value.text());
  for (const json_value& child : value)
    collect_plugins(child, names);
}

}  // namespace

void warn_of_chinese_plugins(const responder& out) {
  const std::string_view body = out.asked().body();
  if (body.find("ik_") == std::string_view::npos && body.find("smartcn") == std::string_view::npos)
    return;
  // Whoever answers the request reports a body that is not JSON.
  auto parsed = attempt([body] { return json_document{body}; });
  if (!parsed.ok())
    return;
  std::set<std::string_view> names;
  collect_plugins(parsed.value().root(), names);
  for (const std::string_view name : names)
    out.warn(fmt::format(
        "[{}] stands for the built-in [chinese_words], whose tokens can differ from the plugin's",
        name));
}

}  // namespace troupe
