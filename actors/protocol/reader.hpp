#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "actors/runtime/wire.hpp"
#include "engine/phases/parsed_search.hpp"
#include "schema/search.capnp.h"

namespace troupe {

struct shard_deferred {
  std::uint32_t slot;
};

/// Paces the requests to a reader of its own node.
using pacing_actor = caf::typed_actor<
    // The reader has left a request to a job, and is free for another.
    caf::reacts_to<shard_deferred>>;

/// A search arrives from another node unparsed, so that no network thread spends time on it.
using travelling_search = std::variant<parsed_search, wire<schema::Search>>;

/// A request that opens its context if no earlier one has.
template <class T>
struct shard_request {
  travelling_search search;
  wire<T> details;
  /// Stays behind if the request leaves its node.
  pacing_actor pacer;
};

using can_match_request = shard_request<schema::CanMatchRequest>;
using statistics_request = shard_request<schema::StatisticsRequest>;
using groups_request = shard_request<schema::GroupsRequest>;
using query_request = shard_request<schema::QueryRequest>;
using refine_request = shard_request<schema::RefineRequest>;

/// Searches any shard of its node. Each event loop has one, and each link has its own. A search's
/// first request for a shard opens a context, which pins the shard's view. Views never change, so
/// nothing waits for a write.
using reader_actor = caf::typed_actor<
    // Says whether the shard may hold a match, and how well that could sort. Unpins it if not.
    caf::replies_to<can_match_request>::with<wire<schema::CanMatchResult>>,
    // Gives the shard's statistics for the query's terms.
    caf::replies_to<statistics_request>::with<wire<schema::Statistics>>,
    // Gives the collapsed groups that are to be counted, or that were on earlier pages.
    caf::replies_to<groups_request>::with<wire<schema::GroupsResult>>,
    // Ranks the documents, aggregates and suggests. Unpins the view if that leaves nothing to
    // refine or fetch. A scroll or a point in time that it opens keeps the view all the same.
    caf::replies_to<query_request>::with<wire<schema::QueryResult>>,
    // Tells more of the aggregations, in the context of the query.
    caf::replies_to<refine_request>::with<wire<schema::RefineResult>>,
    // Loads the winning documents and unpins their view.
    caf::replies_to<wire<schema::FetchRequest>>::with<wire<schema::FetchResult>>,
    // Stops the context's work and unpins its view. Safe to repeat.
    caf::reacts_to<wire<schema::ReleaseRequest>>,
    // Lists, labels or ends the scrolls or points in time of the reader's node.
    caf::replies_to<wire<schema::HoldsRequest>>::with<wire<schema::HoldsResult>>>;

namespace errors {
/// The reader has no such context: it has been swept away, or has ended with its link.
inline constexpr error_kind context_missing{"search_context_missing_exception", 404};
}  // namespace errors

/// Whether a reader keeps the view pinned after this answer.
[[nodiscard]] inline bool keeps_view(schema::CanMatchResult::Reader answer) {
  return answer.getCanMatch();
}
[[nodiscard]] inline bool keeps_view(schema::Statistics::Reader /*answer*/) {
  return true;
}
[[nodiscard]] inline bool keeps_view(schema::GroupsResult::Reader /*answer*/) {
  return true;
}
[[nodiscard]] inline bool keeps_view(schema::QueryResult::Reader answer) {
  return (answer.getHitCount() > 0 && !answer.hasFetched()) ||
         (answer.hasAggregations() && !answer.getAggregations().getIsComplete());
}
[[nodiscard]] inline bool keeps_view(schema::RefineResult::Reader /*answer*/) {
  return true;
}
[[nodiscard]] inline bool keeps_view(schema::FetchResult::Reader /*answer*/) {
  return false;
}

[[nodiscard]] inline error no_such_context(std::string_view id) {
  return {errors::context_missing, "No search context found for id [{}]", id};
}

[[nodiscard]] inline error search_cancelled() {
  return {errors::cancelled, "the search was cancelled"};
}

// What CAF asks of a message element.

caf::error save_search(caf::serializer& out, const travelling_search& search);
caf::error load_search(caf::deserializer& in, travelling_search& search);

template <class T>
caf::error inspect(caf::serializer& out, shard_request<T>& request) {
  caf::error failure = save_search(out, request.search);
  return failure ? failure : inspect(out, request.details);
}

template <class T>
caf::error inspect(caf::deserializer& in, shard_request<T>& request) {
  caf::error failure = load_search(in, request.search);
  return failure ? failure : inspect(in, request.details);
}

template <class T>
std::string to_string(const shard_request<T>& /*request*/) {
  return "shard_request";
}

}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::shard_deferred)
