#pragma once

#include <cstdint>

#include "engine/index/view.hpp"
#include "engine/query/query.hpp"

namespace troupe {

class pacer;

/// Replaces the nodes whose terms are chosen from the whole view: fuzzy terms, phrase prefixes,
/// `more_like_this`, and the patterns that are not of constant score. Throws a 400 if that gives
/// too many clauses.
[[nodiscard]] query expand(query wanted, const view& documents, pacer* pace = nullptr);

/// About how many microseconds it takes to walk dictionaries for `wanted`, in expanding it and in
/// planning it. Walks none itself.
[[nodiscard]] std::uint64_t expansion_cost(const query& wanted, const view& documents);

/// A `bool_query` of the chosen terms.
[[nodiscard]] query expand_node(const more_like_this_query& node, const view& documents);
/// The same graph with terms in place of its prefixes.
[[nodiscard]] query expand_node(const phrase_graph_query& node, const view& documents);

}  // namespace troupe
