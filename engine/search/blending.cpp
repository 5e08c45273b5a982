#include "engine/search/blending.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>
#include <vector>

namespace troupe {
namespace {

std::uint64_t own_frequency(const term_query& term, term_lookup& terms) {
  return terms[*term.field].find(term.term).doc_frequency;
}

term_query& term_of(query& clause) {
  return std::get<term_query>(clause.node);
}

void share_the_greatest(std::vector<query>& clauses, term_lookup& terms) {
  std::uint64_t greatest = 0;
  for (query& clause : clauses)
    greatest = std::max(greatest, own_frequency(term_of(clause), terms));
  for (query& clause : clauses)
    term_of(clause).doc_frequency = greatest;
}

/// Each step down from the field in which the term is commonest counts one more document, so that
/// field wins a tie. No frequency may pass what its field could hold, or the idf would be negative.
void favour_the_commonest(std::vector<query>& clauses, term_lookup& terms) {
  std::set<std::uint64_t, std::greater<>> steps;
  std::uint64_t ceiling = terms.doc_count();
  for (query& clause : clauses) {
    if (const std::uint64_t own = own_frequency(term_of(clause), terms); own > 0) {
      steps.insert(own);
      ceiling = std::min(ceiling, terms[*term_of(clause).field].local_totals().token_count);
    }
  }
  for (query& clause : clauses) {
    term_query& term = term_of(clause);
    const auto step = steps.find(own_frequency(term, terms));
    if (step == steps.end())
      continue;
    const auto below = static_cast<std::uint64_t>(std::distance(steps.begin(), step));
    term.doc_frequency =
        std::min({*steps.begin() + below, ceiling, terms[*term.field].local_totals().doc_count});
  }
}

query terms_of(blended_query node, float boost, term_lookup& terms) {
  const bool is_unscored = !node.terms.empty() && node.terms.front().field->is_unscored;
  std::vector<query> clauses;
  clauses.reserve(node.terms.size());
  for (boosted_term& each : node.terms)
    clauses.push_back({term_query{each.field, std::move(each.term)}, each.boost});
  if (node.blend == blended_query::style::cross_fields) {
    favour_the_commonest(clauses, terms);
    return {dis_max_query{std::move(clauses), node.tie_breaker}, boost};
  }
  share_the_greatest(clauses, terms);
  bool_query any{{}, {}, std::move(clauses), {}};
  if (!is_unscored)
    return {std::move(any), boost};
  constant_score_query constant;
  constant.filter.push_back({std::move(any)});
  return {std::move(constant), boost};
}

}  // namespace

void blend(query& wanted, term_lookup& terms) {
  if (auto* node = std::get_if<blended_query>(&wanted.node))
    wanted = terms_of(std::move(*node), wanted.boost, terms);
  else
    for_each_clause(wanted,
                    [&terms](query& clause, clause_role /*role*/) { blend(clause, terms); });
}

}  // namespace troupe
