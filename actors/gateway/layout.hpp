#pragma once

#include <string>
#include <string_view>

// Other ways to show a JSON answer.
namespace troupe {

/// Indented as Elasticsearch's `pretty` does. Every token keeps its spelling.
[[nodiscard]] std::string pretty_json(std::string_view json);

[[nodiscard]] std::string json_as_yaml(std::string_view json);

}  // namespace troupe
