#pragma once

#include <cstdint>
#include <string_view>

#include "engine/base/json.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/query/query.hpp"

namespace troupe {

/// What a query may refer to besides fields.
struct query_context {
  /// In milliseconds since 1970. The coordinator fixes it once for all shards.
  std::int64_t now = 0;
  /// The value of `_index`.
  std::string_view index_name{};
};

/// Reads the query DSL: `clause` is an object such as `{"match":{…}}`. The result borrows `fields`.
/// Throws what `check_query` throws, and `errors::query_shard` for a query that does not fit the
/// mapping.
[[nodiscard]] query parse_query(const json_value& clause, const mapping& fields,
                                const query_context& context);

/// Throws a 400, mostly `errors::parsing`, if `clause` is malformed whatever the mapping.
void check_query(const json_value& clause);

}  // namespace troupe
