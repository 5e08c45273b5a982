#include "actors/gateway/document_support.hpp"

#include "engine/base/json_writer.hpp"

namespace troupe {

std::optional<source_filter> source_parameters(const request& in) {
  if (!in.has("_source") && !in.has("_source_includes") && !in.has("_source_excludes"))
    return std::nullopt;
  const std::string_view source = in.text("_source", "true");
  if (source == "false")
    return source_filter{false};
  const bool lists_fields = source != "true" && !in.has("_source_includes");
  return source_filter{true, in.list(lists_fields ? "_source" : "_source_includes"),
                       in.list("_source_excludes")};
}

}  // namespace troupe
