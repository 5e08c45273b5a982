#pragma once

#include <string>
#include <string_view>

#include "actors/gateway/body_budget.hpp"

// How a request's body is labelled and packed.
namespace troupe {

/// Whether a `Content-Type` names JSON or NDJSON, in plain or in Elasticsearch's vendor form.
[[nodiscard]] bool is_json_media_type(std::string_view content_type);

/// Whether an `Accept` header asks for YAML and would not take JSON.
[[nodiscard]] bool accepts_only_yaml(std::string_view accept);

/// Unpacks a body that has a `Content-Encoding`, taking its memory from `memory`. Throws a 400 if
/// it is damaged, a 413 if it grows past `limit` and a 415 for an unknown encoding.
[[nodiscard]] std::string inflate_body(std::string_view packed, std::string_view encoding,
                                       std::size_t limit, body_budget::share& memory);

[[nodiscard]] error body_too_large(std::size_t limit);

}  // namespace troupe
