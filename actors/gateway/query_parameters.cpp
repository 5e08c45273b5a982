#include "actors/gateway/query_parameters.hpp"

#include "actors/gateway/request.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/split.hpp"

namespace troupe {

void write_url_query(json_writer& out, const request& in) {
  const auto text = in.find("q");
  if (!text) {
    for (std::string_view names = url_query_parameters; !names.empty();)
      if (const std::string_view name = take_until(' ', names); in.has(name))
        throw error{errors::illegal_argument, "the parameter [{}] needs the parameter [q]", name};
    return;
  }
  out.key("query").begin_object().key("query_string").begin_object().key("query").string(*text);
  if (const auto field = in.find("df"))
    out.key("default_field").string(*field);
  for (const std::string_view name : {"analyzer", "default_operator"})
    if (const auto value = in.find(name))
      out.key(name).string(*value);
  for (const std::string_view name : {"analyze_wildcard", "lenient"})
    if (in.has(name))
      out.key(name).boolean(in.boolean(name, false));
  out.end_object().end_object();
}

}  // namespace troupe
