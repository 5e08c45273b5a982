#pragma once

#include "engine/search/searcher.hpp"
#include "schema/search.capnp.h"

namespace troupe {

struct index_queries;
struct search_request;

/// For the request's query with the index's boost, within its alias's filter and the request's
/// slice, or else within one collapsed group. Borrows the view and the queries' mapping. Throws a
/// 400.
[[nodiscard]] searcher make_searcher(const view& documents, const search_request& request,
                                     const index_queries& queries, schema::Target::Reader target);

/// What the alias's filter and the request's slice let through, whatever the query.
[[nodiscard]] query whole_scope(const search_request& request, const index_queries& queries,
                                schema::Target::Reader target);

}  // namespace troupe
