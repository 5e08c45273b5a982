#include <algorithm>
#include <array>
#include <cmath>

#include "engine/search/planner.hpp"
#include "engine/search/set_matchers.hpp"
#include "engine/search/similarity.hpp"

namespace troupe {
namespace {

/// The positive clause prunes and ranks as it would alone. The negative one is asked only about
/// the documents that are left.
class boosting_matcher final : public forwarding_matcher {
public:
  /// `negative` may be null.
  boosting_matcher(matcher& positive, matcher* negative, float negative_boost, float boost)
      : forwarding_matcher(positive, finite_bound(scaled(positive.best_score(),
                                                         std::max(1.0F, negative_boost), boost))),
        positive_(positive),
        negative_(negative),
        negative_boost_(negative_boost),
        boost_(boost) {}

  std::size_t score(doc_batch docs, batch_place* places, float* scores) override {
    const std::size_t count = positive_.score(docs, places, scores);
    candidate_batch found{docs};
    found.keep(places, count);
    adjust(found.batch(), scores);
    return count;
  }

  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override {
    const std::size_t count = positive_.next_scored(range, positive_for(least), docs, scores);
    adjust({docs, count}, scores);
    return count;
  }

  [[nodiscard]] float best_score_in(doc_range range) override {
    return finite_bound(scaled(positive_.best_score_in(range), greatest_factor(), boost_));
  }

  [[nodiscard]] doc_range promising(doc_range range, float least) override {
    return positive_.promising(range, positive_for(least));
  }

  void rank(doc_range range, hit_sink& sink, pacer& pace) override {
    adjusting_sink adjusting{*this, sink};
    positive_.rank(range, adjusting, pace);
  }

private:
  class adjusting_sink final : public hit_sink {
  public:
    adjusting_sink(boosting_matcher& owner, hit_sink& outer) noexcept
        : owner_(owner), outer_(outer) {}

    [[nodiscard]] float threshold(doc_id from) const noexcept override {
      return owner_.positive_for(outer_.threshold(from));
    }

    void offer(doc_batch docs, const float* scores) override {
      block_array<float> adjusted;
      std::copy_n(scores, docs.size(), adjusted.begin());
      owner_.adjust(docs, adjusted.data());
      outer_.offer(docs, adjusted.data());
    }

  private:
    boosting_matcher& owner_;
    hit_sink& outer_;
  };

  [[nodiscard]] static float scaled(float score, float factor, float boost) noexcept {
    // A function that failed scored infinity, and that must not be lost.
    return std::isinf(score) ? score
                             : static_cast<float>(static_cast<double>(score) * factor * boost);
  }

  [[nodiscard]] float greatest_factor() const noexcept { return std::max(1.0F, negative_boost_); }

  /// What the positive clause must score for the whole to score `least`.
  [[nodiscard]] float positive_for(float least) const noexcept {
    const float scale = greatest_factor() * boost_;
    return scale == 1 ? least : least / scale * (1 - rounding_margin);
  }

  void adjust(doc_batch docs, float* scores) {
    std::array<float, block_size> factors;
    std::fill_n(factors.begin(), docs.size(), 1.0F);
    if (negative_ != nullptr && !docs.empty()) {
      block_array<batch_place> places;
      const std::size_t count = negative_->select(docs, places.data());
      for (std::size_t i = 0; i < count; ++i)
        factors[places[i]] = negative_boost_;
    }
    for (std::size_t i = 0; i < docs.size(); ++i)
      scores[i] = scaled(scores[i], factors[i], boost_);
  }

  matcher& positive_;
  matcher* negative_;
  float negative_boost_;
  float boost_;
};

}  // namespace

matcher* plan_node(segment_planner& in, const boosting_query& node, float boost) {
  // The boost multiplies the finished score, and does not reach the terms.
  matcher* positive = in.plan(node.clauses[0], boost == 0 ? 0 : 1);
  if (positive == nullptr || boost == 0)
    return positive;
  return in.pool().make<boosting_matcher>(*positive, in.plan(node.clauses[1], 0),
                                          node.negative_boost, boost);
}

}  // namespace troupe
