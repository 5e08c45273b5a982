#include "engine/search/planner.hpp"

#include <algorithm>

#include "engine/base/error.hpp"
#include "engine/search/bool_matcher.hpp"
#include "engine/search/positions/phrase_planner.hpp"
#include "engine/search/set_matchers.hpp"
#include "engine/search/term_matcher.hpp"
#include "engine/search/value_planner.hpp"

namespace troupe {
namespace {

bool matches_everything(const matcher* clause) noexcept {
  return dynamic_cast<const all_matcher*>(clause) != nullptr;
}

/// Plans the kinds of node that nearly every query has.
class core_planner {
public:
  explicit core_planner(segment_planner& in) noexcept
      : in_(in),
        doc_count_(in.doc_count()),
        segment_(in.index()),
        terms_(in.terms()),
        pool_(in.pool()) {}

  static matcher* build(const match_none_query& /*node*/, float /*boost*/) { return nullptr; }

  matcher* build(const match_all_query& /*node*/, float boost) {
    return pool_.make<all_matcher>(doc_count_, boost);
  }

  matcher* build(const term_query& node, float boost) {
    field_lookup& field = terms_[*node.field];
    const field_lookup::term_entry& term = field.find(node.term);
    if (term.lists[segment_].doc_count == 0)
      return nullptr;
    const field_reader& reader = *field.reader(segment_);
    const postings list = reader.list(term.lists[segment_]);
    if (boost == 0 || field.model().kind() == similarity_kind::boolean)
      return pool_.make<list_matcher>(list, boost);
    const similarity& model = field.model();
    const score_curve curve = model.curve(boost, model.idf(field.scored_frequency(term, node)));
    const bool has_frequencies = reader.layout().postings >= postings_detail::frequencies;
    if (!has_frequencies && !reader.layout().norms)
      return pool_.make<list_matcher>(list, model.score(curve, 1, omitted_norm));
    return pool_.make<term_matcher>(list, has_frequencies, term_scorer{model, curve, reader});
  }

  matcher* build(const phrase_query& node, float boost) { return plan_phrase(in_, node, boost); }

  template <class Node>
  matcher* build(const Node& node, float boost) {
    if constexpr (requires { plan_node(in_, node, boost); }) {
      return plan_node(in_, node, boost);
    } else if constexpr (requires(const value_planner& values) { values.plan(node); }) {
      const field_reader* reader = in_.reader(*node.field);
      return reader == nullptr ? nullptr
                               : value_planner{*reader, doc_count_, boost, pool_}.plan(node);
    } else {
      throw error{errors::internal, "a query was planned before it was expanded"};
    }
  }

  matcher* build(const constant_score_query& node, float boost) {
    bool_clauses clauses;
    if (!add_required(node.filter, 0, clauses.required))
      return nullptr;
    matcher* matches = unscored(clauses);
    return boost == 0 ? matches : pool_.make<forwarding_matcher>(*matches, boost);
  }

  matcher* build(const bool_query& node, float boost) {
    bool_clauses clauses;
    if (!add_required(node.filter, 0, clauses.required) ||
        !add_required(node.must, boost, clauses.required))
      return nullptr;
    const bool any_required = !node.must.empty() || !node.filter.empty();
    clauses.optional_needed = std::max(node.minimum_should_match, any_required ? 0U : 1U);
    if (boost != 0 || clauses.optional_needed > 0)
      add_possible(node.should, boost, clauses.optional);
    add_possible(node.must_not, 0, clauses.excluded);
    if (clauses.optional.size() < clauses.optional_needed ||
        std::any_of(clauses.excluded.begin(), clauses.excluded.end(), matches_everything))
      return nullptr;
    if (clauses.required.empty() && clauses.optional_needed == 0)
      clauses.required.push_back(pool_.make<all_matcher>(doc_count_, 0));

    const bool lone = clauses.required.size() + clauses.optional.size() == 1;
    if (lone && clauses.excluded.empty())
      return clauses.required.empty() ? clauses.optional[0] : clauses.required[0];
    const auto scores = [](const matcher* clause) { return clause->best_score() > 0; };
    const bool scored = std::any_of(clauses.required.begin(), clauses.required.end(), scores) ||
                        std::any_of(clauses.optional.begin(), clauses.optional.end(), scores);
    matcher* matches = unscored(clauses);
    return scored ? pool_.make<bool_matcher>(*matches, std::move(clauses)) : matches;
  }

private:
  /// False if one of them cannot match. Leaves out those that make no difference.
  bool add_required(const std::vector<query>& queries, float boost, std::vector<matcher*>& out) {
    for (const query& each : queries) {
      matcher* clause = in_.plan(each, boost);
      if (clause == nullptr)
        return false;
      if (clause->best_score() > 0 || !matches_everything(clause))
        out.push_back(clause);
    }
    return true;
  }

  void add_possible(const std::vector<query>& queries, float boost, std::vector<matcher*>& out) {
    for (const query& each : queries)
      if (matcher* clause = in_.plan(each, boost))
        out.push_back(clause);
  }

  /// Finds the matches. Its scores mean nothing.
  matcher* unscored(const bool_clauses& clauses) {
    std::vector<matcher*> required = clauses.required;
    if (clauses.optional.size() == clauses.optional_needed)
      required.insert(required.end(), clauses.optional.begin(), clauses.optional.end());
    else if (clauses.optional_needed == 1)
      required.push_back(pool_.make<union_matcher>(clauses.optional));
    else if (clauses.optional_needed > 1)
      required.push_back(pool_.make<quorum_matcher>(clauses.optional, clauses.optional_needed));
    if (required.empty())
      return pool_.make<all_matcher>(doc_count_, 0);
    if (required.size() == 1 && clauses.excluded.empty())
      return required[0];
    return pool_.make<intersection_matcher>(std::move(required), clauses.excluded);
  }

  segment_planner& in_;
  doc_id doc_count_;
  std::size_t segment_;
  term_lookup& terms_;
  matcher_pool& pool_;
};

}  // namespace

matcher* segment_planner::plan(const query& wanted, float outer_boost) {
  if (segment_.deleted_count() == doc_count())
    return nullptr;
  const float boost = outer_boost * wanted.boost;
  matcher* planned = std::visit(
      [&](const auto& node) { return core_planner{*this}.build(node, boost); }, wanted.node);
  return planned == nullptr || planned->traits().span.empty() ? nullptr : planned;
}

}  // namespace troupe
