#pragma once

#include <string_view>

// A query in the URL: `?q=title:rake`.
namespace troupe {

class json_writer;
class request;

/// For `router::add`. Read by `write_url_query`.
inline constexpr std::string_view url_query_parameters =
    "q df analyzer analyze_wildcard default_operator lenient";

/// Adds a `query` member to the object that `out` has open, if the URL has `q`. Throws a 400 for a
/// parameter of the wrong form, or one that goes with `q` when that is absent.
void write_url_query(json_writer& out, const request& in);

}  // namespace troupe
