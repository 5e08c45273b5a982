#include "engine/query/text/phrase_graph.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "engine/analysis/token_list.hpp"

namespace troupe {
namespace {

using edge = phrase_graph::edge;

constexpr std::size_t max_highlighted_paths = 256;

/// The place of the first edge that leaves `node`, or the size of `part` if that is its last node.
std::size_t first_edge_from(graph_part part, std::uint32_t node) noexcept {
  return static_cast<std::size_t>(std::ranges::lower_bound(part, node, {}, &edge::from) -
                                  part.begin());
}

std::vector<phrase_term> phrase_along(graph_part part, std::span<const std::size_t> path) {
  std::vector<phrase_term> terms;
  terms.reserve(path.size());
  std::uint32_t position = 0;
  for (const std::size_t place : path) {
    terms.push_back({part[place].term, position});
    position += part[place].advance;
  }
  return terms;
}

}  // namespace

phrase_graph graph_of(const token_list& list, const field_mapping& field, bool keeps_gaps) {
  // A node is a position at which some token begins.
  std::vector<std::uint32_t> positions;
  for (const token& each : list.tokens)
    if (positions.empty() || positions.back() != each.position)
      positions.push_back(each.position);
  const auto node_at = [&positions](std::uint32_t position) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(positions, position) -
                                      positions.begin());
  };

  phrase_graph graph{{}, static_cast<std::uint32_t>(positions.size())};
  std::vector<bool> is_reached(positions.size() + 1);
  is_reached[0] = true;
  for (const token& each : list.tokens) {
    const std::uint32_t from = node_at(each.position);
    if (!is_reached[from])
      continue;  // The word before it on its path was dropped.
    const std::uint32_t end = each.position + each.position_length;
    const std::uint32_t to = node_at(end);
    const std::uint32_t gap = keeps_gaps && to < graph.last_node ? positions[to] - end : 0;
    graph.edges.push_back({&field, std::string{list.term(each)}, from, to, 1 + gap});
    is_reached[to] = true;
  }
  return graph;
}

std::vector<graph_part> parts_of(const phrase_graph& graph) {
  std::vector<graph_part> parts;
  const graph_part all{graph.edges};
  std::size_t first = 0;
  std::uint32_t farthest = 0;
  for (std::size_t place = 0; place < all.size(); ++place) {
    farthest = std::max(farthest, all[place].to);
    if (place + 1 == all.size() || all[place + 1].from >= farthest) {
      parts.push_back(all.subspan(first, place + 1 - first));
      first = place + 1;
    }
  }
  return parts;
}

void for_each_path(graph_part part, absl::FunctionRef<bool(std::vector<phrase_term>)> visit) {
  const auto has_sibling = [part](std::size_t place) {
    return place + 1 < part.size() && part[place + 1].from == part[place].from;
  };
  std::vector<std::size_t> path{0};
  while (true) {
    if (const std::size_t next = first_edge_from(part, part[path.back()].to); next < part.size()) {
      path.push_back(next);
      continue;
    }
    if (!visit(phrase_along(part, path)))
      return;
    while (!path.empty() && !has_sibling(path.back()))
      path.pop_back();
    if (path.empty())
      return;
    ++path.back();
  }
}

query as_phrases(const phrase_graph_query& node) {
  const std::vector<edge>& edges = node.graph->edges;
  bool_query phrases;
  if (edges.empty())
    return {};
  for_each_path(edges, [&](std::vector<phrase_term> terms) {
    const auto is_last_prefix = [&](const edge& each) {
      return (each.is_prefix || each.field != node.field) && each.term == terms.back().term;
    };
    if (std::ranges::any_of(edges, is_last_prefix))
      phrases.should.push_back({phrase_prefix_query{{node.field, std::move(terms)},
                                                    std::numeric_limits<std::int32_t>::max()}});
    else if (terms.size() == 1)
      phrases.should.push_back({term_query{node.field, std::move(terms.front().term)}});
    else
      phrases.should.push_back({phrase_query{node.field, std::move(terms)}});
    return phrases.should.size() < max_highlighted_paths;
  });
  return {std::move(phrases)};
}

std::vector<const edge*> distinct_terms(const phrase_graph& graph) {
  std::vector<const edge*> terms;
  terms.reserve(graph.edges.size());
  for (const edge& each : graph.edges)
    terms.push_back(&each);
  const auto key = [](const edge* each) { return std::tie(each->field->name, each->term); };
  std::ranges::sort(terms, {}, key);
  const auto same = [key](const edge* left, const edge* right) { return key(left) == key(right); };
  terms.erase(std::unique(terms.begin(), terms.end(), same), terms.end());
  return terms;
}

}  // namespace troupe
