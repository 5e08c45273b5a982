#include "engine/search/rescore.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>
#include <utility>

#include "engine/base/json.hpp"
#include "engine/search/explanation.hpp"
#include "engine/search/score_failure.hpp"

namespace troupe {
namespace {

using mode = rescore_request::mode;

float combine(mode how, float first, float second) noexcept {
  switch (how) {
    case mode::total:
      return first + second;
    case mode::multiply:
      return first * second;
    case mode::avg:
      return (first + second) / 2;
    case mode::max:
      return std::max(first, second);
    case mode::min:
      break;
  }
  return std::min(first, second);
}

std::string description_of(mode how) {
  constexpr std::array names{"sum", "product", "avg", "max", "min"};
  return std::string{names.at(static_cast<std::size_t>(how))} + " of:";
}

explanation weighted(explanation score, float weight, const char* name) {
  explanation product{static_cast<float>(score.value) * weight, "product of:"};
  product.details.push_back(std::move(score));
  product.details.push_back({weight, name});
  return product;
}

/// `values` has equally many for each of the hits that `order` lists.
template <class Value>
void reorder(std::vector<Value>& values, const std::vector<std::size_t>& order) {
  const std::size_t width = values.size() / order.size();
  std::vector<Value> moved;
  moved.reserve(values.size());
  for (const std::size_t from : order)
    for (std::size_t i = 0; i < width; ++i)
      moved.push_back(std::move(values[from * width + i]));
  values = std::move(moved);
}

void sort_by_score(ranked_hits& ranked) {
  // Huge weights can make a score that is no number.
  const auto key = [&ranked](std::size_t index) {
    const ranked_hit hit = ranked.hits[index];
    return std::pair{std::isnan(hit.score) ? std::numeric_limits<float>::infinity() : -hit.score,
                     hit.doc};
  };
  std::vector<std::size_t> order(ranked.hits.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&key](std::size_t left, std::size_t right) { return key(left) < key(right); });
  reorder(ranked.hits, order);
  reorder(ranked.groups, order);
  reorder(ranked.sort_values, order);
}

}  // namespace

rescorer::rescorer(const view& documents, std::span<const rescore_request> requests,
                   std::span<const query> queries) {
  stages_.reserve(requests.size());
  for (std::size_t place = 0; place < requests.size(); ++place)
    stages_.push_back({requests[place], searcher{documents, queries[place]}});
}

std::uint64_t rescorer::preparation_cost() const {
  std::uint64_t cost = 0;
  for (const stage& each : stages_)
    cost += each.second.preparation_cost();
  return cost;
}

std::uint64_t rescorer::estimated_cost() const {
  // Scoring a window is no more work than ranking everything would be.
  std::uint64_t cost = 0;
  for (const stage& each : stages_) {
    constexpr std::uint64_t microseconds_per_hit = 2;
    const std::uint64_t for_window = microseconds_per_hit * each.request.window_size;
    cost += each.second.preparation_cost();
    cost += std::min(for_window, each.second.estimated_cost({}) + each.request.window_size / 8);
  }
  return cost;
}

statistics rescorer::local_statistics(statistics others) const {
  for (const stage& each : stages_)
    others = each.second.local_statistics(std::move(others));
  return others;
}

void rescorer::use_statistics(const statistics& global) {
  for (stage& each : stages_)
    each.second.use_statistics(global);
}

void rescorer::apply(ranked_hits& ranked, absl::FunctionRef<bool()> should_stop) {
  if (ranked.hits.empty())
    return;
  for (stage& each : stages_) {
    if (should_stop()) {
      ranked.stopped = true;
      return;
    }
    const rescore_request& request = each.request;
    each.rescored.resize(std::min<std::size_t>(request.window_size, ranked.hits.size()));
    for (std::size_t rank = 0; rank < each.rescored.size(); ++rank)
      each.rescored[rank] = ranked.hits[rank].doc;
    const std::vector<std::optional<float>> second = each.second.scores_of(each.rescored);
    for (std::size_t rank = 0; rank < ranked.hits.size(); ++rank) {
      float& score = ranked.hits[rank].score;
      score *= request.query_weight;
      if (const std::optional<float> own = rank < second.size() ? second[rank] : std::nullopt) {
        raise_failure(each.second, {ranked.hits[rank].doc, *own});
        score = combine(request.score_mode, score, *own * request.rescore_query_weight);
      }
    }
    std::sort(each.rescored.begin(), each.rescored.end());
    sort_by_score(ranked);
    ranked.max_score = ranked.hits.front().score;
  }
}

explanation rescorer::explain(doc_id doc, explanation first) const {
  for (const stage& each : stages_) {
    const rescore_request& request = each.request;
    first = weighted(std::move(first), request.query_weight, "primaryWeight");
    if (!std::binary_search(each.rescored.begin(), each.rescored.end(), doc))
      continue;
    explanation second = each.second.explain(doc);
    if (!second.matches)
      continue;
    second = weighted(std::move(second), request.rescore_query_weight, "secondaryWeight");
    explanation both{combine(request.score_mode, static_cast<float>(first.value),
                             static_cast<float>(second.value)),
                     description_of(request.score_mode)};
    both.details.push_back(std::move(first));
    both.details.push_back(std::move(second));
    first = std::move(both);
  }
  return first;
}

}  // namespace troupe
