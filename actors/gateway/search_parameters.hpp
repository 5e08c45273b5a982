#pragma once

#include <string>
#include <string_view>

#include "actors/gateway/request.hpp"
#include "actors/search/search_service.hpp"

// What the URL of a search says. The lists are for `router::add`.
namespace troupe {

/// Read by `call_from_url`.
inline constexpr std::string_view search_call_parameters =
    "routing preference search_type allow_partial_search_results max_concurrent_shard_requests "
    "batched_reduce_size pre_filter_shard_size request_cache ccs_minimize_roundtrips typed_keys "
    "include_named_queries_score";

/// Read by `body_overrides`.
inline constexpr std::string_view search_body_parameters =
    "from size sort timeout track_scores track_total_hits version seq_no_primary_term "
    "stored_fields _source _source_includes _source_excludes stats explain terminate_after "
    "docvalue_fields min_score";

/// Refused by `call_from_url`, as not supported.
inline constexpr std::string_view unsupported_search_parameters =
    "q df analyzer analyze_wildcard default_operator lenient scroll suggest_field suggest_mode "
    "suggest_size suggest_text";

/// All of a call but its search. Throws a 400.
[[nodiscard]] search_call call_from_url(const request& in);

/// The parameters that stand for members of the body, as a second body. Empty if there are none.
[[nodiscard]] std::string body_overrides(const request& in);

/// Throws a 400.
[[nodiscard]] search_type parse_search_type(std::string_view name);

}  // namespace troupe
