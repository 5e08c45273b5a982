#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/query/query.hpp"

namespace troupe {

struct token_list;

/// The ways to read a text in which some words have synonyms of another length. Nodes are numbered
/// from 0, edges lead to higher numbers, and every edge lies on a path from the first to the last.
struct phrase_graph {
  struct edge {
    /// The field of the phrase, or the one that holds its prefixes.
    const field_mapping* field;
    std::string term;
    std::uint32_t from;
    std::uint32_t to;
    /// How many positions later the next term comes: more than one where words were dropped.
    std::uint32_t advance = 1;
    /// Whether it stands for the terms that begin with `term`. None does after expanding.
    bool is_prefix = false;
  };

  /// Ordered by `from`.
  std::vector<edge> edges;
  std::uint32_t last_node = 0;
  /// For each prefix.
  std::uint32_t max_expansions = 0;
};

/// A run of edges that holds all the paths between two nodes.
using graph_part = std::span<const phrase_graph::edge>;

/// `list` must not be empty. Without `keeps_gaps`, dropped words leave no trace.
[[nodiscard]] phrase_graph graph_of(const token_list& list, const field_mapping& field,
                                    bool keeps_gaps);

/// Cuts a graph at each node that all paths pass through.
[[nodiscard]] std::vector<graph_part> parts_of(const phrase_graph& graph);

/// Whether each path is a single term.
[[nodiscard]] inline bool is_one_step(graph_part part) noexcept {
  return part.front().from == part.back().from;
}

/// Calls `visit` with each path as a phrase, for as long as it returns true. There may be
/// exponentially many.
void for_each_path(graph_part part, absl::FunctionRef<bool(std::vector<phrase_term>)> visit);

/// Ordinary phrases that match what the first few hundred paths do, for highlighting.
[[nodiscard]] query as_phrases(const phrase_graph_query& node);

/// The distinct terms of an expanded graph, whose idfs add up to its weight.
[[nodiscard]] std::vector<const phrase_graph::edge*> distinct_terms(const phrase_graph& graph);

}  // namespace troupe
