#include "engine/search/positions/graph_matcher.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/base/automaton.hpp"
#include "engine/index/term_walk.hpp"
#include "engine/query/query_reader.hpp"
#include "engine/query/text/phrase_graph.hpp"
#include "engine/search/expansion.hpp"
#include "engine/search/positions/term_group.hpp"
#include "engine/search/positions/verifying_matcher.hpp"
#include "engine/search/positions/work_limit.hpp"
#include "engine/search/set_matchers.hpp"
#include "engine/search/term_scorer.hpp"

namespace troupe {
namespace {

constexpr std::uint64_t nanoseconds_per_step = 20;

/// The edges that differ only in their terms.
struct step {
  std::uint32_t from;
  std::uint32_t to;
  std::uint32_t advance;
  term_group terms;
};

/// Works from the last node back to the first, and finds for each the positions from which a path
/// leads to the end. So the time grows with the edges, however many paths they make.
class graph_matcher final : public verifying_matcher {
public:
  /// `steps` are ordered by `from`, highest first.
  graph_matcher(matcher& candidates, std::vector<step> steps, std::uint32_t last_node,
                const term_scorer& scorer)
      : verifying_matcher(candidates, nanoseconds_per_step * steps.size(),
                          scorer.curve().at(std::numeric_limits<float>::infinity())),
        steps_(std::move(steps)),
        scorer_(scorer),
        starts_(last_node) {}

private:
  void match(candidate_batch& found, float* scores) override {
    if (found.size == 0)
      return;
    block_array<batch_place> places;
    for (step& each : steps_) {
      each.terms.find(found, places.data());
      each.terms.open(found);
    }
    block_array<std::uint32_t> frequencies;
    std::size_t count = 0;
    for (std::size_t i = 0; i < found.size; ++i) {
      places[count] = static_cast<batch_place>(i);
      frequencies[count] = frequency_in(found.origins[i]);
      count += frequencies[count] > 0 ? 1 : 0;
    }
    found.keep(places.data(), count);
    scorer_.score(
        count, [&found](std::size_t i) { return found.docs[i]; },
        [&frequencies](std::size_t i) { return frequencies[i]; }, scores);
  }

  std::uint32_t frequency_in(batch_place origin) {
    work_limit limit;
    for (std::vector<std::uint32_t>& each : starts_)
      each.clear();
    for (const step& each : steps_) {
      const bool is_last = each.to == starts_.size();
      if (!is_last && starts_[each.to].empty())
        continue;
      each.terms.read(origin, positions_, limit);
      if (!is_last)
        std::erase_if(positions_, [&](std::uint32_t position) {
          return !std::ranges::binary_search(starts_[each.to], position + each.advance);
        });
      std::vector<std::uint32_t>& starts = starts_[each.from];
      const auto added = starts.insert(starts.end(), positions_.begin(), positions_.end());
      limit.compare(starts.size());
      std::inplace_merge(starts.begin(), added, starts.end());
    }
    return static_cast<std::uint32_t>(starts_.front().size());
  }

  std::vector<step> steps_;
  term_scorer scorer_;
  /// For each node but the last.
  std::vector<std::vector<std::uint32_t>> starts_;
  std::vector<std::uint32_t> positions_;
};

/// `make_scorer` is called only if the segment has enough of the terms.
template <class MakeScorer>
matcher* plan_graph(segment_planner& in, const phrase_graph_query& node, MakeScorer make_scorer) {
  using shape = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;
  std::map<shape, std::vector<postings>, std::greater<>> lists;
  // Every path has one of the first terms of each part.
  std::vector<matcher*> required;
  for (const graph_part part : parts_of(*node.graph)) {
    std::vector<postings> first_lists;
    for (const phrase_graph::edge& each : part) {
      const std::optional<postings> list = in.terms()[*each.field].list(each.term, in.index());
      if (!list)
        continue;
      lists[{each.from, each.to, each.advance}].push_back(*list);
      if (each.from == part.front().from)
        first_lists.push_back(*list);
    }
    if (first_lists.empty())
      return nullptr;
    required.push_back(plan_any_list(first_lists, in.pool()));
  }

  std::vector<step> steps;
  steps.reserve(lists.size());
  for (const auto& [edge, terms] : lists)
    steps.push_back({std::get<0>(edge), std::get<1>(edge), std::get<2>(edge), term_group{terms}});
  matcher* candidates = required.size() == 1 ? required.front()
                                             : in.pool().make<intersection_matcher>(
                                                   std::move(required), std::vector<matcher*>{});
  return in.pool().make<graph_matcher>(*candidates, std::move(steps), node.graph->last_node,
                                       make_scorer(*in.reader(*node.field)));
}

}  // namespace

query expand_node(const phrase_graph_query& node, const view& documents) {
  constexpr std::size_t max_edges = query_reader::max_clauses;
  const phrase_graph& graph = *node.graph;
  phrase_graph expanded{{}, graph.last_node};
  for (const phrase_graph::edge& each : graph.edges) {
    std::vector<std::string> terms;
    if (each.is_prefix)
      terms = accepted_terms(documents, each.field->name, automaton::from_prefix(each.term),
                             std::min<std::size_t>(graph.max_expansions, max_edges + 1));
    if (terms.empty())  // An edge that matches nothing keeps the graph whole.
      terms.push_back(each.term);
    for (std::string& term : terms)
      expanded.edges.push_back({each.field, std::move(term), each.from, each.to, each.advance});
    if (expanded.edges.size() > max_edges)
      throw error{errors::too_many_clauses, "maxClauseCount is set to {}", max_edges};
  }
  return {
      phrase_graph_query{node.field, std::make_shared<const phrase_graph>(std::move(expanded))}};
}

doc_frequency_list doc_frequencies_of(const phrase_graph_query& node, term_lookup& terms) {
  doc_frequency_list found;
  for (const phrase_graph::edge* each : distinct_terms(*node.graph))
    if (const auto& term = terms[*each->field].find(each->term); term.doc_frequency > 0)
      found.push_back(term.scored_frequency());
  return found;
}

matcher* plan_node(segment_planner& in, const phrase_graph_query& node, float boost) {
  return plan_graph(in, node, [&](const field_reader& reader) {
    const similarity& model = in.terms()[*node.field].model();
    double idf = 0;
    for (const std::uint64_t each : doc_frequencies_of(node, in.terms()))
      idf += model.idf(each);
    return term_scorer{model, model.curve(boost, static_cast<float>(idf)), reader};
  });
}

matcher* plan_graph_frequencies(segment_planner& in, const phrase_graph_query& node) {
  return plan_graph(in, node, term_scorer::of_frequencies);
}

}  // namespace troupe
