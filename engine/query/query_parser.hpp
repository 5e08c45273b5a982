#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/json.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/query/query.hpp"

namespace troupe {

/// A stored document that a query takes terms or text from.
struct document_reference {
  /// Empty for the index that is being searched.
  std::string index;
  std::string id;
  std::string routing{};

  bool operator==(const document_reference&) const = default;
};

struct looked_up_document {
  /// Names its index, as the query does or else as `query_context::index_name` does.
  document_reference reference;
  const json_value* source;
};

/// What a query may refer to besides fields. The coordinator fixes it once for all shards.
struct query_context {
  /// In milliseconds since 1970.
  std::int64_t now = 0;
  /// The value of `_index`.
  std::string_view index_name{};
  /// Those of the documents that `check_query` asked for which exist.
  std::span<const looked_up_document> documents{};
  /// For a `random_score` that names none.
  std::uint64_t random_seed = 0;
  /// The setting `search.allow_expensive_queries`.
  bool allows_expensive = true;
};

struct named_query {
  std::string name;
  query wanted;
};

struct nested_inner_hits;

/// What a query asks to be shown with each hit.
struct query_extras {
  /// The clauses that have a `_name`.
  std::vector<named_query> named;
  std::vector<nested_inner_hits> inner_hits;
};

/// The `inner_hits` of a `nested` query.
struct nested_inner_hits {
  const json_value* definition;
  std::string path;
  /// Matches the nested documents.
  query wanted;
  /// What `wanted` asks for in turn.
  query_extras extras;
  /// Holds `definition` if that came from a `wrapper` query.
  std::shared_ptr<const json_document> owner{};
};

/// Reads the query DSL: `clause` is an object such as `{"match":{…}}`. The result borrows `fields`.
/// Adds to `extras`, which borrows `clause` too, unless that is null. Throws what `check_query`
/// throws, and `errors::query_shard` for a query that does not fit the mapping.
[[nodiscard]] query parse_query(const json_value& clause, const mapping& fields,
                                const query_context& context, query_extras* extras = nullptr);

/// Throws a 400, mostly `errors::parsing`, if `clause` is malformed whatever the mapping. Returns
/// the documents that must be looked up before it can be parsed.
std::vector<document_reference> check_query(const json_value& clause);

}  // namespace troupe
