#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "engine/search/peak_finder.hpp"
#include "engine/search/planner.hpp"
#include "engine/search/set_matchers.hpp"
#include "engine/search/similarity.hpp"

namespace troupe {
namespace {

/// Takes the hits of one clause, and passes on those of which it is the best.
class clause_sink final : public hit_sink {
public:
  clause_sink(const peak_finder& peaks, std::size_t own, hit_sink& outer) noexcept
      : peaks_(peaks), own_(own), outer_(outer) {}

  [[nodiscard]] float threshold(doc_id from) const noexcept override {
    return peaks_.peak_for(outer_.threshold(from));
  }

  void offer(doc_batch docs, const float* scores) override {
    candidate_batch found{docs};
    block_array<batch_place> places;
    const float least = threshold(docs.front());
    std::size_t count = 0;
    for (std::size_t i = 0; i < docs.size(); ++i) {
      places[count] = static_cast<batch_place>(i);
      count += scores[i] >= least ? 1 : 0;
    }
    found.keep(places.data(), count);

    std::array<double, block_size> others{};
    for (std::size_t rival = 0; rival < peaks_.clauses().size() && found.size > 0; ++rival)
      if (rival != own_)
        compare(rival, found, scores, others.data());
    block_array<float> totals;
    for (std::size_t i = 0; i < found.size; ++i)
      totals[i] =
          peak_finder::total(scores[found.origins[i]], others[found.origins[i]], peaks_.share());
    if (found.size > 0)
      outer_.offer(found.batch(), totals.data());
  }

private:
  /// Drops the documents that belong to `rival`, and adds its scores for the rest to `others`.
  void compare(std::size_t rival, candidate_batch& found, const float* scores,
               double* others) const {
    block_array<batch_place> places;
    block_array<float> theirs;
    const std::size_t count =
        peaks_.clauses()[rival]->score(found.batch(), places.data(), theirs.data());
    std::array<bool, block_size> lost{};
    for (std::size_t i = 0; i < count; ++i) {
      const batch_place origin = found.origins[places[i]];
      others[origin] += theirs[i];
      lost[places[i]] = rival < own_ ? theirs[i] >= scores[origin] : theirs[i] > scores[origin];
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < found.size; ++i) {
      places[kept] = static_cast<batch_place>(i);
      kept += lost[i] ? 0 : 1;
    }
    found.keep(places.data(), kept);
  }

  const peak_finder& peaks_;
  std::size_t own_;
  hit_sink& outer_;
};

/// To rank, each clause ranks its own matches in its own best way, strongest first, against the
/// threshold that those before it have raised. The others score only the few that it offers.
class dis_max_matcher final : public forwarding_matcher {
public:
  dis_max_matcher(matcher& matches, peak_finder peaks)
      : forwarding_matcher(matches, finite_bound(peaks.best_total())), peaks_(std::move(peaks)) {}

  std::size_t score(doc_batch docs, batch_place* places, float* scores) override {
    std::array<float, block_size> best{};
    std::array<double, block_size> others{};
    std::array<bool, block_size> matched{};
    for (matcher* clause : peaks_.clauses()) {
      const std::size_t count = clause->score(docs, places, scores);
      for (std::size_t i = 0; i < count; ++i) {
        const batch_place place = places[i];
        others[place] += std::min(best[place], scores[i]);
        best[place] = std::max(best[place], scores[i]);
        matched[place] = true;
      }
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < docs.size(); ++i) {
      places[count] = static_cast<batch_place>(i);
      scores[count] = peak_finder::total(best[i], others[i], peaks_.share());
      count += matched[i] ? 1 : 0;
    }
    return count;
  }

  std::size_t next_scored(doc_range& range, float least, doc_id* docs, float* scores) override {
    const std::size_t count = least > 0 ? peaks_.next(range, least, docs) : next(range, docs);
    block_array<batch_place> places;
    return count == 0 ? 0 : score({docs, count}, places.data(), scores);
  }

  [[nodiscard]] float best_score_in(doc_range range) override {
    return finite_bound(peaks_.best_total_in(range));
  }

  [[nodiscard]] doc_range promising(doc_range range, float least) override {
    return peaks_.promising(range.within(traits().span), least);
  }

  void rank(doc_range range, hit_sink& sink, pacer& pace) override {
    for (std::size_t index = 0; index < peaks_.clauses().size(); ++index) {
      matcher& clause = *peaks_.clauses()[index];
      clause_sink own{peaks_, index, sink};
      if (clause.best_score() < own.threshold(range.from))
        return;
      clause.rank(range, own, pace);
    }
  }

private:
  peak_finder peaks_;
};

}  // namespace

matcher* plan_node(segment_planner& in, const dis_max_query& node, float boost) {
  std::vector<matcher*> clauses;
  clauses.reserve(node.clauses.size());
  for (const query& each : node.clauses)
    if (matcher* clause = in.plan(each, boost))
      clauses.push_back(clause);
  if (clauses.size() <= 1)
    return clauses.empty() ? nullptr : clauses[0];
  matcher* matches = in.pool().make<union_matcher>(clauses);
  if (boost == 0)
    return matches;
  return in.pool().make<dis_max_matcher>(*matches,
                                         peak_finder{std::move(clauses), node.tie_breaker});
}

}  // namespace troupe
