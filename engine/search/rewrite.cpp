#include "engine/search/rewrite.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace troupe {
namespace {

bool is_none(const query& clause) noexcept {
  return std::holds_alternative<match_none_query>(clause.node);
}

/// A boosted one stays as it is.
bool_query* plain_bool(query& clause) noexcept {
  return clause.boost == 1 ? std::get_if<bool_query>(&clause.node) : nullptr;
}

bool is_disjunction(const bool_query* inner) noexcept {
  return inner != nullptr && inner->must.empty() && inner->filter.empty() &&
         inner->must_not.empty() && inner->minimum_should_match <= 1;
}

void move_to(std::vector<query>& from, std::vector<query>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
  from.clear();
}

/// Of two terms that differ in a borrowed frequency, Lucene keeps the first.
bool are_alike(const query& left, const query& right) {
  const auto* first = std::get_if<term_query>(&left.node);
  const auto* second = std::get_if<term_query>(&right.node);
  if (first != nullptr && second != nullptr)
    return first->field == second->field && first->term == second->term;
  return left.node == right.node;
}

/// Makes clauses that differ only in their boosts into one.
void merge_repeats(std::vector<query>& clauses) {
  for (std::size_t first = 0; first < clauses.size(); ++first) {
    double boost = clauses[first].boost;
    const auto repeats = [&](const query& other) {
      const bool same = are_alike(other, clauses[first]);
      boost += same ? other.boost : 0;
      return same;
    };
    const auto rest = clauses.begin() + static_cast<std::ptrdiff_t>(first) + 1;
    clauses.erase(std::remove_if(rest, clauses.end(), repeats), clauses.end());
    clauses[first].boost = static_cast<float>(boost);
  }
}

void flatten_disjunctions(std::vector<query>& should) {
  for (query& clause : std::exchange(should, {})) {
    if (bool_query* inner = plain_bool(clause); is_disjunction(inner))
      move_to(inner->should, should);
    else
      should.push_back(std::move(clause));
  }
}

/// Lifts the clauses of conjunctions in `required`, which is one of the lists of `outer`.
void flatten_conjunctions(std::vector<query>& required, bool_query& outer) {
  for (query& clause : std::exchange(required, {})) {
    if (bool_query* inner = plain_bool(clause); inner != nullptr && inner->should.empty()) {
      move_to(inner->must, required);
      move_to(inner->filter, outer.filter);
      move_to(inner->must_not, outer.must_not);
    } else {
      required.push_back(std::move(clause));
    }
  }
}

bool cannot_match(const bool_query& node) noexcept {
  return std::any_of(node.must.begin(), node.must.end(), is_none) ||
         std::any_of(node.filter.begin(), node.filter.end(), is_none) ||
         node.should.size() < node.minimum_should_match ||
         (node.must.empty() && node.filter.empty() && node.should.empty());
}

query boosted_by(query clause, float boost) {
  clause.boost *= boost;
  return clause;
}

/// A clause that only filters needs no `constant_score` around it, and no boost.
void drop_scoring(query& clause) {
  while (auto* constant = std::get_if<constant_score_query>(&clause.node)) {
    if (constant->filter.size() != 1)
      break;
    query inner = std::move(constant->filter[0]);
    clause = std::move(inner);
  }
  clause.boost = 1;
}

query rewrite_bool(bool_query node, float boost) {
  std::erase_if(node.should, is_none);
  std::erase_if(node.must_not, is_none);
  if (cannot_match(node))
    return {match_none_query{}};

  if (node.minimum_should_match <= 1) {
    merge_repeats(node.should);
    flatten_disjunctions(node.should);
    merge_repeats(node.should);
  }
  if (node.should.size() == node.minimum_should_match) {
    move_to(node.should, node.must);
    node.minimum_should_match = 0;
  }
  merge_repeats(node.must);
  flatten_conjunctions(node.must, node);
  flatten_conjunctions(node.filter, node);
  merge_repeats(node.must);

  if (node.must_not.empty() && node.must.size() + node.should.size() + node.filter.size() == 1) {
    if (!node.filter.empty())
      return {constant_score_query{std::move(node.filter)}, 0};
    return boosted_by(std::move(node.must.empty() ? node.should[0] : node.must[0]), boost);
  }
  if (node.must.size() == 1 && node.should.empty() && is_disjunction(plain_bool(node.must[0]))) {
    node.should = std::move(plain_bool(node.must[0])->should);
    node.minimum_should_match = 1;
    node.must.clear();
  }
  return {std::move(node), boost};
}

query rewrite_dis_max(dis_max_query node, float boost) {
  std::erase_if(node.clauses, is_none);
  if (node.clauses.size() <= 1 || node.tie_breaker == 1)
    return rewrite_bool({{}, {}, std::move(node.clauses), {}}, boost);
  return {std::move(node), boost};
}

}  // namespace

query rewrite(query original) {
  if (original.boost == 0 && !std::holds_alternative<constant_score_query>(original.node)) {
    constant_score_query unscored;
    unscored.filter.push_back({std::move(original.node)});
    original.node = std::move(unscored);
  }
  for_each_clause(original, [](query& clause, clause_role role) {
    clause = rewrite(std::move(clause));
    if (role != clause_role::scored)
      drop_scoring(clause);
  });
  if (auto* node = std::get_if<bool_query>(&original.node))
    return rewrite_bool(std::move(*node), original.boost);
  if (auto* node = std::get_if<dis_max_query>(&original.node))
    return rewrite_dis_max(std::move(*node), original.boost);
  if (const auto* node = std::get_if<constant_score_query>(&original.node))
    if (std::any_of(node->filter.begin(), node->filter.end(), is_none))
      return {match_none_query{}};
  return original;
}

}  // namespace troupe
