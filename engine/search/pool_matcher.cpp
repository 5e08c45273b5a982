#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/search/peak_finder.hpp"
#include "engine/search/planner.hpp"
#include "engine/search/set_matchers.hpp"
#include "engine/search/term_matcher.hpp"
#include "engine/search/term_pool.hpp"

namespace troupe {
namespace {

struct pool_part {
  /// Scores its share of the pool's impact, or more, since it knows only its own field's length.
  term_matcher* term;
  float weight;
};

/// Scores a `term_pool`. Its impact is at most the sum of its parts', so it prunes by their peaks.
class pool_matcher final : public forwarding_matcher {
public:
  pool_matcher(matcher& matches, std::unique_ptr<const term_pool> pool, score_curve curve,
               std::vector<pool_part> parts, peak_finder impacts)
      : forwarding_matcher(matches, bound(curve, impacts.best_total())),
        pool_(std::move(pool)),
        curve_(curve),
        parts_(std::move(parts)),
        impacts_(std::move(impacts)) {}

  std::size_t score(doc_batch docs, batch_place* places, float* scores) override {
    std::array<float, block_size> sums{};
    block_array<std::uint32_t> frequencies;
    for (const pool_part& part : parts_) {
      const std::size_t count = part.term->frequencies(docs, places, frequencies.data());
      for (std::size_t i = 0; i < count; ++i)
        sums[places[i]] += part.weight * static_cast<float>(frequencies[i]);
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < docs.size(); ++i) {
      places[count] = static_cast<batch_place>(i);
      count += sums[i] > 0 ? 1 : 0;
    }
    for (std::size_t i = 0; i < count; ++i)
      scores[i] = pool_->model().score(curve_, sums[places[i]], pool_->norm(docs[places[i]]));
    return count;
  }

  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override {
    const float impact = curve_.impact_for(least);
    const std::size_t count = impact > 0 ? impacts_.next(range, impact, docs) : next(range, docs);
    block_array<batch_place> places;
    return count == 0 ? 0 : score({docs, count}, places.data(), scores);
  }

  [[nodiscard]] float best_score_in(doc_range range) override {
    return bound(curve_, impacts_.best_total_in(range));
  }

  [[nodiscard]] doc_range promising(doc_range range, float least) override {
    return impacts_.promising(range.within(traits().span), curve_.impact_for(least));
  }

private:
  [[nodiscard]] static float bound(score_curve curve, float impact) noexcept {
    return curve.at(impact * (1 + rounding_margin));
  }

  std::unique_ptr<const term_pool> pool_;
  score_curve curve_;
  std::vector<pool_part> parts_;
  peak_finder impacts_;
};

matcher* plan_pool(segment_planner& in, std::unique_ptr<const term_pool> pool, float boost) {
  const similarity& model = pool->model();
  const bool is_constant = boost == 0 || model.kind() == similarity_kind::boolean;
  std::vector<pool_part> parts;
  std::vector<matcher*> clauses;
  for (const term_pool::member& each : pool->members()) {
    const std::optional<postings> list = in.terms()[*each.field].list(each.term, in.index());
    if (!list)
      continue;
    if (is_constant) {
      clauses.push_back(in.pool().make<list_matcher>(*list, 0));
      continue;
    }
    const field_reader& reader = *in.reader(*each.field);
    auto* term = in.pool().make<term_matcher>(
        *list, reader.layout().postings >= postings_detail::frequencies,
        term_scorer{model, {score_curve::shape::linear, each.weight}, reader});
    parts.push_back({term, each.weight});
    clauses.push_back(term);
  }
  if (clauses.empty())
    return nullptr;
  matcher* matches = clauses.size() == 1 ? clauses[0] : in.pool().make<union_matcher>(clauses);
  if (is_constant)
    return in.pool().make<forwarding_matcher>(*matches, boost);
  const score_curve curve = model.curve(boost, model.idf(pool->doc_frequency()));
  return in.pool().make<pool_matcher>(*matches, std::move(pool), curve, std::move(parts),
                                      peak_finder{std::move(clauses), 1});
}

}  // namespace

matcher* plan_node(segment_planner& in, const synonym_query& node, float boost) {
  return plan_pool(in, std::make_unique<const term_pool>(in, node), boost);
}

matcher* plan_node(segment_planner& in, const combined_query& node, float boost) {
  return plan_pool(in, std::make_unique<const term_pool>(in, node), boost);
}

}  // namespace troupe
