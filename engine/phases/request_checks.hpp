#pragma once

// What rules out a search whose members are each valid. Both throw a 400.
namespace troupe {

class settings;
struct hits_request;
struct search_request;

/// For members that cannot go together.
void check_consistent(const search_request& request);

/// For the `index.max_*` limits on ranking. `wanted` is the request's hits, or some inner hits.
void check_index_limits(const search_request& request, const hits_request& wanted,
                        const settings& index);

}  // namespace troupe
