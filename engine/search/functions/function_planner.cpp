#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/query/description.hpp"
#include "engine/search/explanation.hpp"
#include "engine/search/functions/function_matcher.hpp"
#include "engine/search/limit_matchers.hpp"
#include "engine/search/value_planner.hpp"

namespace troupe {
namespace {

bool has_flat_scores(const query& wanted) {
  if (const auto* clauses = std::get_if<bool_query>(&wanted.node))
    return clauses->should.empty() && std::ranges::all_of(clauses->must, has_flat_scores);
  return std::holds_alternative<match_all_query>(wanted.node) ||
         std::holds_alternative<constant_score_query>(wanted.node) ||
         std::holds_alternative<exists_query>(wanted.node) ||
         std::holds_alternative<number_query>(wanted.node) ||
         std::holds_alternative<geo_query>(wanted.node);
}

score_factor plan_factor(segment_planner& in, const function_score_query& node) {
  score_factor factor{node.functions->rules};
  for (const score_function& function : node.functions->functions) {
    matcher* filter = function.filter ? in.plan(node.clauses[*function.filter]) : nullptr;
    if (filter != nullptr || !function.filter)
      factor.add(make_function(in, function.definition), function.weight.value_or(1), filter);
  }
  return factor;
}

/// Without `min_score`.
matcher* plan_scores(segment_planner& in, const function_score_query& node, float boost) {
  const query& inner = node.clauses.front();
  if (node.functions->functions.empty())
    return in.plan(inner, boost);
  const bool replaces = node.functions->rules.with_query == boost_mode::replace;
  matcher* matches = in.plan(inner, replaces ? 0 : boost);
  if (matches == nullptr)
    return nullptr;
  return in.pool().make<function_matcher>(*matches, plan_factor(in, node),
                                          replaces || has_flat_scores(inner));
}

explanation explain_function(segment_planner& in, const function_score_query& node,
                             const score_function& function, doc_id doc) {
  explanation why = make_function(in, function.definition)->explain(doc);
  if (const std::optional<float> weight = function.weight)
    why = {static_cast<float>(why.value) * *weight, "product of:", {why, {*weight, "weight"}}};
  if (!function.filter)
    return why;
  return {why.value,
          "function score, product of:",
          {{1, "match filter: " + describe(node.clauses[*function.filter])}, why}};
}

explanation explain_factor(segment_planner& in, const function_score_query& node, doc_id doc) {
  const score_functions& all = *node.functions;
  double factor = 0;
  plan_factor(in, node).evaluate({&doc, 1}, &factor);
  std::vector<explanation> applied;
  for (const score_function& function : all.functions) {
    if (function.filter && !score_one(in.plan(node.clauses[*function.filter]), doc))
      continue;
    try {
      applied.push_back(explain_function(in, node, function, doc));
    } catch (const error&) {
      if (std::isnan(factor))  // Or else the function played no part, as after the `first`.
        throw;
    }
  }
  if (std::isnan(factor))
    throw error{errors::illegal_argument,
                "function score query returned an invalid score: NaN for doc: {}", doc};
  if (applied.empty())
    return {1, "No function matched"};
  if (all.functions.size() == 1 && !all.functions[0].filter)
    return std::move(applied[0]);
  return {factor,
          fmt::format("function score, score mode [{}]",
                      score_mode_names[static_cast<std::size_t>(all.rules.among)]),
          std::move(applied)};
}

explanation explain_change(explanation query_score, explanation factor, const factor_rules& rules,
                           float score) {
  constexpr auto headings = std::to_array<std::string_view>(
      {"function score, product of:", "", "sum of", "avg of", "max of:", "min of"});
  explanation capped{std::min<double>(factor.value, rules.max_boost),
                     "min of:",
                     {std::move(factor), {rules.max_boost, "maxBoost"}}};
  if (rules.with_query != boost_mode::replace)
    return {score,
            std::string{headings[static_cast<std::size_t>(rules.with_query)]},
            {std::move(query_score), std::move(capped)}};
  capped.value = score;
  return capped;
}

}  // namespace

matcher* plan_node(segment_planner& in, const function_score_query& node, float boost) {
  const std::optional<float> least = node.functions->min_score;
  if (!least)
    return boost == 0 ? in.plan(node.clauses.front(), 0) : plan_scores(in, node, boost);
  // As in Lucene, a filter loses its boost before its score is tested.
  matcher* scored = plan_scores(in, node, boost == 0 ? 1 : boost);
  if (scored == nullptr || scored->best_score() < *least)
    return nullptr;
  matcher* kept = in.pool().make<floor_matcher>(*scored, *least);
  return boost == 0 ? in.pool().make<forwarding_matcher>(*kept, 0) : kept;
}

explanation explain_node(segment_planner& in, const function_score_query& node, doc_id doc,
                         float boost) {
  const score_functions& all = *node.functions;
  const float inner_boost = boost == 0 && all.min_score ? 1 : boost;
  explanation why = explain(in, node.clauses.front(), doc, inner_boost);
  if (!why.matches || inner_boost == 0)
    return why;
  const float score = score_one(plan_scores(in, node, inner_boost), doc).value_or(0);
  if (!all.functions.empty())
    why = explain_change(std::move(why), explain_factor(in, node, doc), all.rules, score);
  if (all.min_score && score < *all.min_score)
    return explanation::mismatch(
        fmt::format("Score value is too low, expected at least {} but got {}",
                    java_spelling(*all.min_score), java_spelling(score)),
        {std::move(why)});
  why.value = boost == 0 ? 0 : why.value;
  return why;
}

matcher* plan_node(segment_planner& in, const distance_feature_query& node, float boost) {
  const field_reader* field = in.reader(*node.field);
  if (field == nullptr)
    return nullptr;
  matcher* matches =
      value_planner{*field, in.doc_count(), boost, in.pool()}.plan(exists_query{node.field});
  if (boost == 0)
    return matches;
  score_factor factor{{.among = score_mode::first}};
  factor.add(make_function(*field, *node.origin), 1, nullptr);
  return in.pool().make<function_matcher>(*matches, std::move(factor), /*is_flat=*/true);
}

explanation explain_node(segment_planner& in, const distance_feature_query& node, doc_id doc,
                         float boost) {
  const std::optional<float> score = score_one(plan_node(in, node, boost), doc);
  if (!score)
    return explanation::mismatch(
        fmt::format("Document {} doesn't have a value for field {}", doc, node.field->name));
  explanation why = make_function(*in.reader(*node.field), *node.origin)->explain(doc);
  why.value = *score;
  why.details.insert(why.details.begin(), {boost, "weight"});
  return why;
}

}  // namespace troupe
