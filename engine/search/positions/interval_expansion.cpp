#include "engine/search/positions/interval_expansion.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/index/format/field_reader.hpp"
#include "engine/index/term_walk.hpp"
#include "engine/query/interval_rule.hpp"
#include "engine/search/expansion.hpp"
#include "engine/search/pacer.hpp"

namespace troupe {
namespace {

/// For all patterns of a query together.
constexpr std::size_t max_expanded_terms = 16'384;

using term_list = std::vector<std::string>;

term_list terms_between(const term_range_query& range, const view& documents, std::size_t limit) {
  std::set<std::string> found;
  for (const live_segment& each : documents.segments()) {
    const field_reader* reader = each.data().field(range.field->name);
    if (reader == nullptr || reader->docs_with_terms() == 0)
      continue;
    term_cursor terms = reader->terms();
    for (bool more = terms.seek(range.from);
         more && found.size() < limit && (!range.below || terms.term() < *range.below);
         more = terms.next())
      found.emplace(terms.term());
  }
  return {found.begin(), found.end()};
}

/// At most `limit` of them.
term_list terms_of(const query& pattern, const view& documents, std::size_t limit, walk_pace pace) {
  if (const auto* range = std::get_if<term_range_query>(&pattern.node))
    return terms_between(*range, documents, limit);
  const auto& accepting = std::get<pattern_query>(pattern.node);
  return accepted_terms(documents, accepting.field->name, *accepting.accepted, limit, pace);
}

class expander {
public:
  expander(const view& documents, walk_pace pace) noexcept : documents_(documents), pace_(pace) {}

  void visit(query& wanted) {
    for_each_clause(wanted, [this](query& clause, clause_role /*role*/) { visit(clause); });
    if (auto* node = std::get_if<intervals_query>(&wanted.node)) {
      interval_rule rule = *node->rule;
      visit(rule);
      node->rule = std::make_shared<const interval_rule>(std::move(rule));
    }
  }

private:
  void visit(interval_rule& rule) {
    for (interval_rule& part : rule.parts)
      visit(part);
    if (rule.is != interval_rule::kind::pattern)
      return;
    const auto [known, added] = found_.try_emplace(rule.pattern);
    if (added)
      known->second = terms_of(*rule.pattern, documents_, rule.amount + 1, pace_);
    if (known->second.size() > rule.amount)
      throw error{errors::too_many_clauses, "Automaton [{}] expanded to too many terms (limit {})",
                  rule.label, rule.amount};
    total_ += known->second.size();
    if (total_ > max_expanded_terms)
      throw error{errors::too_many_clauses,
                  "the patterns of [intervals] expanded to too many terms (limit {})",
                  max_expanded_terms};
    rule.is = interval_rule::kind::terms;
    rule.terms = known->second;
  }

  const view& documents_;
  walk_pace pace_;
  /// Alternatives that were multiplied out share their patterns.
  std::map<std::shared_ptr<const query>, term_list> found_;
  std::size_t total_ = 0;
};

std::uint64_t cost_of(const interval_rule& rule, const view& documents) {
  // Each term that is found is then looked up in every segment.
  constexpr std::uint64_t microseconds_for_look_ups = 50;
  std::uint64_t cost = 0;
  if (rule.is == interval_rule::kind::pattern)
    cost = expansion_cost(*rule.pattern, documents) +
           microseconds_for_look_ups * documents.segments().size();
  for (const interval_rule& part : rule.parts)
    cost += cost_of(part, documents);
  return cost;
}

}  // namespace

void expand_intervals(query& wanted, const view& documents, pacer* pace) {
  const auto step = [pace] {
    if (pace != nullptr)
      pace->step();
  };
  expander{documents, step}.visit(wanted);
}

std::uint64_t interval_expansion_cost(const query& wanted, const view& documents) {
  const auto* node = std::get_if<intervals_query>(&wanted.node);
  std::uint64_t cost = node != nullptr ? cost_of(*node->rule, documents) : 0;
  for_each_clause(wanted, [&](const query& clause, clause_role /*role*/) {
    cost += interval_expansion_cost(clause, documents);
  });
  return cost;
}

}  // namespace troupe
