#include "engine/query/query.hpp"

#include <type_traits>

namespace troupe {
namespace {

/// `Node` may be const.
template <class Node, class Visit>
void visit_clauses([[maybe_unused]] Node& node, [[maybe_unused]] Visit visit) {
  using plain = std::remove_const_t<Node>;
  [[maybe_unused]] const auto each_of = [visit](auto& clauses, clause_role role) {
    for (auto& clause : clauses)
      visit(clause, role);
  };
  if constexpr (std::is_same_v<plain, bool_query>) {
    each_of(node.must, clause_role::scored);
    each_of(node.filter, clause_role::filter);
    each_of(node.should, clause_role::scored);
    each_of(node.must_not, clause_role::condition);
  } else if constexpr (std::is_same_v<plain, constant_score_query>) {
    each_of(node.filter, clause_role::filter);
  } else if constexpr (std::is_same_v<plain, dis_max_query>) {
    each_of(node.clauses, clause_role::scored);
  } else if constexpr (std::is_same_v<plain, nested_query>) {
    const bool scores = node.score_mode != nested_query::scoring::none;
    each_of(node.clauses, scores ? clause_role::scored : clause_role::filter);
  } else if constexpr (std::is_same_v<plain, boosting_query> ||
                       std::is_same_v<plain, function_score_query>) {
    for (std::size_t place = 0; place < node.clauses.size(); ++place)
      visit(node.clauses[place], place == 0 ? clause_role::scored : clause_role::condition);
  }
}

}  // namespace

void for_each_clause(query& outer, absl::FunctionRef<void(query&, clause_role)> visit) {
  std::visit([visit](auto& node) { visit_clauses(node, visit); }, outer.node);
}

void for_each_clause(const query& outer, absl::FunctionRef<void(const query&, clause_role)> visit) {
  std::visit([visit](const auto& node) { visit_clauses(node, visit); }, outer.node);
}

}  // namespace troupe
