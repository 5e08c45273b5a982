#pragma once

#include <absl/functional/function_ref.h>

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

/// Read by `body_overrides`, as are `url_query_parameters`.
inline constexpr std::string_view search_body_parameters =
    "from size sort timeout track_scores track_total_hits version seq_no_primary_term "
    "stored_fields _source _source_includes _source_excludes stats explain terminate_after "
    "docvalue_fields min_score suggest_field suggest_mode suggest_size suggest_text";

/// All of a call but its search. Throws a 400.
[[nodiscard]] search_call call_from_url(const request& in);

/// The parameters that stand for members of the body, as a second body. Empty if there are none.
/// `add_more` may write members that the endpoint has no parameters for.
[[nodiscard]] std::string body_overrides(
    const request& in,
    absl::FunctionRef<void(json_writer&)> add_more = [](json_writer& /*out*/) {});

/// Throws a 400.
[[nodiscard]] search_type parse_search_type(std::string_view name);

}  // namespace troupe
