#include "engine/search/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/base/json_writer.hpp"
#include "engine/query/description.hpp"
#include "engine/search/peak_finder.hpp"
#include "engine/search/term_explanation.hpp"

namespace troupe {
namespace {

std::vector<explanation> listed(explanation first) {
  std::vector<explanation> list;
  list.push_back(std::move(first));
  return list;
}

std::vector<explanation> listed(explanation first, explanation second) {
  std::vector<explanation> list = listed(std::move(first));
  list.push_back(std::move(second));
  return list;
}

explanation constant(std::string name, bool matches, float score, doc_id doc) {
  if (!matches)
    return explanation::mismatch(fmt::format("{} doesn't match id {}", name, doc));
  return {score, score == 1 ? std::move(name) : name + "^" + java_spelling(score)};
}

/// Explains one document. Each `of` takes a boost that includes the node's own.
class explainer {
public:
  explainer(segment_planner& in, doc_id doc) noexcept : in_(in), doc_(doc) {}

  static explanation of(const match_none_query& /*node*/, float /*boost*/) {
    return explanation::mismatch("User requested \"match_none\" query.");
  }

  explanation of(const bool_query& node, float boost) {
    std::vector<explanation> details;
    bool fails = false;
    const auto fail = [&](std::string_view how, const query& clause, explanation why) {
      details.push_back(explanation::mismatch(fmt::format("{} clause ({})", how, describe(clause)),
                                              listed(std::move(why))));
      fails = true;
    };
    double required = 0;
    for (const query& clause : node.must) {
      if (explanation own = explain(in_, clause, doc_, boost); own.matches)
        required += details.emplace_back(std::move(own)).value;
      else
        fail("no match on required", clause, std::move(own));
    }
    for (const query& clause : node.must_not)
      if (explanation own = as_filter(clause); own.matches)
        fail("match on prohibited", clause, std::move(own));
    double optional = 0;
    std::size_t optional_matches = 0;
    for (const query& clause : node.should) {
      if (explanation own = explain(in_, clause, doc_, boost); own.matches) {
        optional += details.emplace_back(std::move(own)).value;
        ++optional_matches;
      }
    }
    for (const query& clause : node.filter) {
      if (explanation own = as_filter(clause); own.matches)
        details.push_back(
            {0, "match on required clause, product of:", listed({0, "# clause"}, std::move(own))});
      else
        fail("no match on required", clause, std::move(own));
    }

    if (fails)
      return explanation::mismatch("Failure to meet condition(s) of required/prohibited clause(s)",
                                   std::move(details));
    if (details.empty())
      return explanation::mismatch("No matching clauses");
    if (optional_matches < node.minimum_should_match)
      return explanation::mismatch(fmt::format("Failure to match minimum number of optional "
                                               "clauses: {}",
                                               node.minimum_should_match),
                                   std::move(details));
    return {static_cast<float>(required) + static_cast<float>(optional),
            "sum of:", std::move(details)};
  }

  explanation of(const dis_max_query& node, float boost) {
    std::vector<explanation> matching;
    std::vector<explanation> failing;
    double best = 0;
    double others = 0;
    for (const query& clause : node.clauses) {
      explanation own = explain(in_, clause, doc_, boost);
      others += std::min(best, own.value);
      best = std::max(best, own.value);
      (own.matches ? matching : failing).push_back(std::move(own));
    }
    if (matching.empty())
      return explanation::mismatch("No matching clause", std::move(failing));
    return {peak_finder::total(static_cast<float>(best), others, node.tie_breaker),
            node.tie_breaker == 0
                ? "max of:"
                : fmt::format("max plus {} times others of:", java_spelling(node.tie_breaker)),
            std::move(matching)};
  }

  explanation of(const boosting_query& node, float boost) {
    explanation score = explain(in_, node.clauses[0], doc_);
    if (!score.matches)
      return score;
    if (matches(node.clauses[1])) {
      const double product = score.value * node.negative_boost;
      explanation factor{node.negative_boost, fmt::format("Matched boosting query score({})",
                                                          describe(node.clauses[1]))};
      score = {product, "product of:", listed(std::move(score), std::move(factor))};
    }
    const auto value = static_cast<float>(score.value * boost);
    const std::string name = describe(query{node});
    if (boost == 1)
      return {value, fmt::format("weight({}), result of:", name), listed(std::move(score))};
    return {value, fmt::format("weight({}), product of:", name),
            listed({boost, "boost"}, std::move(score))};
  }

  template <class Node>
  explanation of(const Node& node, float boost) {
    if constexpr (requires { explain_node(in_, node, doc_, boost); })
      return explain_node(in_, node, doc_, boost);
    else
      return constant(describe(query{node}), matches(query{node}), boost, doc_);
  }

private:
  [[nodiscard]] bool matches(const query& clause) const {
    return score_one(in_.plan(clause, 0), doc_).has_value();
  }

  [[nodiscard]] explanation as_filter(const query& clause) const {
    return constant(describe(clause), matches(clause), 1, doc_);
  }

  segment_planner& in_;
  doc_id doc_;
};

}  // namespace

void write_explanation(json_writer& out, const explanation& why) {
  out.begin_object().key("value");
  if (why.is_count)
    out.integer(static_cast<std::int64_t>(why.value));
  else
    out.real(static_cast<float>(why.value));
  out.key("description").string(why.description).key("details").begin_array();
  for (const explanation& detail : why.details)
    write_explanation(out, detail);
  out.end_array().end_object();
}

std::optional<float> score_one(matcher* source, doc_id doc) {
  block_array<batch_place> places;
  block_array<float> scores;
  if (source == nullptr || source->score({&doc, 1}, places.data(), scores.data()) == 0)
    return std::nullopt;
  return scores[0];
}

explanation explain(segment_planner& in, const query& wanted, doc_id doc, float outer_boost) {
  return std::visit(
      [&](const auto& node) {
        return explainer{in, doc}.of(node, outer_boost * wanted.boost);
      },
      wanted.node);
}

}  // namespace troupe
