#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "engine/query/description.hpp"
#include "engine/search/explanation.hpp"
#include "engine/search/planner.hpp"
#include "engine/search/positions/interval_finder.hpp"
#include "engine/search/positions/term_group.hpp"
#include "engine/search/positions/verifying_matcher.hpp"
#include "engine/search/positions/work_limit.hpp"

namespace troupe {
namespace {

constexpr std::uint64_t nanoseconds_per_leaf = 30;

float saturated(float weight, float frequency) noexcept {
  return weight * (1 - 1 / (1 + frequency));
}

/// Reads positions only in the documents that have the terms which a rule needs.
class interval_matcher final : public verifying_matcher {
public:
  interval_matcher(matcher& candidates, std::vector<term_group> leaves, interval_finder finder,
                   std::int64_t least_length, float boost)
      : verifying_matcher(candidates, nanoseconds_per_leaf * leaves.size(), boost),
        leaves_(std::move(leaves)),
        finder_(std::move(finder)),
        least_length_(least_length) {}

  /// Keeps the matches, and writes their frequencies.
  void count_intervals(candidate_batch& found, float* frequencies) {
    block_array<batch_place> places;
    for (term_group& leaf : leaves_) {
      leaf.find(found, places.data());
      leaf.open(found);
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < found.size; ++i) {
      places[count] = static_cast<batch_place>(i);
      frequencies[count] = frequency_in(found.origins[i]);
      count += frequencies[count] > 0 ? 1 : 0;
    }
    found.keep(places.data(), count);
  }

private:
  void match(candidate_batch& found, float* scores) override {
    if (found.size > 0)
      count_intervals(found, scores);
    for (std::size_t i = 0; i < found.size; ++i)
      scores[i] = saturated(best_score(), scores[i]);
  }

  /// An interval counts less for each position by which it is longer than it need be.
  float frequency_in(batch_place origin) {
    work_limit limit;
    const auto positions_of = [&](std::size_t leaf) -> std::span<const std::uint32_t> {
      leaves_[leaf].read(origin, positions_, limit);
      return positions_;
    };
    float frequency = 0;
    for (const interval& each : finder_.find(positions_of, limit)) {
      const std::int64_t excess = std::max<std::int64_t>(each.length() - least_length_, 0);
      frequency = static_cast<float>(frequency + 1 / static_cast<double>(excess + 1));
    }
    return frequency;
  }

  std::vector<term_group> leaves_;
  interval_finder finder_;
  std::int64_t least_length_;
  std::vector<std::uint32_t> positions_;
};

/// Finds the documents that have the terms which `rule` needs. Null if none has.
matcher* plan_candidates(const interval_rule& rule, const interval_finder& finder,
                         const std::vector<matcher*>& leaves, matcher_pool& pool) {
  if (rule.is == interval_rule::kind::terms)
    return leaves[finder.leaf_of(rule)];
  const bool needs_one = rule.is == interval_rule::kind::any_of;
  std::vector<matcher*> clauses;
  for (std::size_t index = 0; index < rule.parts.size(); ++index) {
    if (!needs_one && !rule.needs_part(index))
      continue;
    matcher* clause = plan_candidates(rule.parts[index], finder, leaves, pool);
    if (clause == nullptr && !needs_one)
      return nullptr;
    if (clause != nullptr && std::find(clauses.begin(), clauses.end(), clause) == clauses.end())
      clauses.push_back(clause);
  }
  if (clauses.size() <= 1)
    return clauses.empty() ? nullptr : clauses[0];
  if (needs_one)
    return pool.make<union_matcher>(std::move(clauses));
  return pool.make<intersection_matcher>(std::move(clauses), std::vector<matcher*>{});
}

interval_matcher* plan_intervals(segment_planner& in, const interval_rule& rule, float boost) {
  interval_finder finder{rule};
  std::vector<term_group> groups;
  std::vector<matcher*> leaves;
  std::vector<postings> lists;
  for (const interval_rule* leaf : finder.leaves()) {
    lists.clear();
    for (const std::string& term : leaf->terms)
      if (const std::optional<postings> list = in.terms()[*leaf->field].list(term, in.index()))
        lists.push_back(*list);
    groups.emplace_back(lists);
    leaves.push_back(plan_any_list(lists, in.pool()));
  }
  matcher* candidates = plan_candidates(rule, finder, leaves, in.pool());
  if (candidates == nullptr)
    return nullptr;
  return in.pool().make<interval_matcher>(*candidates, std::move(groups), std::move(finder),
                                          least_length(rule), boost);
}

}  // namespace

matcher* plan_node(segment_planner& in, const intervals_query& node, float boost) {
  return plan_intervals(in, *node.rule, boost);
}

explanation explain_node(segment_planner& in, const intervals_query& node, doc_id doc,
                         float boost) {
  candidate_batch found{doc_batch{&doc, 1}};
  block_array<float> frequencies;
  interval_matcher* source = plan_intervals(in, *node.rule, boost);
  if (source != nullptr)
    source->count_intervals(found, frequencies.data());
  if (source == nullptr || found.size == 0)
    return explanation::mismatch("no matching intervals");
  return {saturated(boost, frequencies[0]),
          "Saturation function on interval frequency, computed as w * S / (S + k) from:",
          {{boost, "w, weight of this function"},
           {1, "k, pivot feature value that would give a score contribution equal to w/2"},
           {frequencies[0],
            fmt::format("S, the sloppy frequency of the interval query {}", describe(node))}}};
}

}  // namespace troupe
