#include "engine/search/peak_finder.hpp"

#include <algorithm>
#include <utility>

#include "engine/search/similarity.hpp"

namespace troupe {
namespace {

/// Ends at a fixed boundary, so that what is learned of a window serves until it is used up.
doc_range first_stretch(doc_range range) noexcept {
  return {range.from, std::min(range.to, (range.from / window_size + 1) * window_size)};
}

template <class Bound>
float total_of(std::span<matcher* const> clauses, float share, Bound bound) {
  float best = 0;
  double others = 0;
  for (matcher* clause : clauses) {
    const float own = bound(*clause);
    others += std::min(best, own);
    best = std::max(best, own);
  }
  return peak_finder::total(best, others, share);
}

}  // namespace

peak_finder::peak_finder(std::vector<matcher*> clauses, float share)
    : clauses_(std::move(clauses)), share_(share) {
  std::stable_sort(clauses_.begin(), clauses_.end(), [](const matcher* left, const matcher* right) {
    return left->best_score() > right->best_score();
  });
}

float peak_finder::best_total() const noexcept {
  return total_of(clauses_, share_, [](const matcher& clause) { return clause.best_score(); });
}

float peak_finder::best_total_in(doc_range range) const {
  return total_of(clauses_, share_,
                  [range](matcher& clause) { return clause.best_score_in(range); });
}

float peak_finder::peak_for(float target) const noexcept {
  if (share_ == 0 || target <= 0)
    return target;
  // The other clauses add no more than the peak each, and the weak ones no more than their best.
  double missing = target * (1 - rounding_margin);
  std::size_t others = clauses_.size() - 1;
  const auto peak = [&] { return missing / (1 + share_ * static_cast<double>(others)); };
  for (; others > 0 && clauses_[others]->best_score() < peak(); --others)
    missing -= share_ * static_cast<double>(clauses_[others]->best_score());
  return static_cast<float>(peak());
}

doc_range peak_finder::promising(doc_range range, float target) const {
  const float peak = peak_for(target);
  if (clauses_.front()->best_score() < peak)
    return {};
  // A window at a time, or a weak clause would be searched to its end for every batch.
  for (; !range.empty(); range.from = first_stretch(range).to) {
    const doc_range window = first_stretch(range);
    doc_id first = window.to;
    for (matcher* clause : clauses_)
      if (const doc_range own = clause->promising(window, peak); !own.empty())
        first = std::min(first, own.from);
    if (first < window.to)
      return {first, window.to};
  }
  return {};
}

void peak_finder::mark(doc_range window, float peak) {
  window_ = window;
  marked_peak_ = peak;
  const doc_id origin = window.from / 64 * 64;
  std::fill_n(bits_.begin(), words_for(window.to - origin), 0);
  block_array<doc_id> docs;
  block_array<float> scores;
  for (matcher* clause : clauses_) {
    if (clause->best_score() < peak)
      break;
    for (doc_range rest = window.within(clause->traits().span); !rest.empty();) {
      const std::size_t count = clause->next_scored(rest, peak, docs.data(), scores.data());
      for (std::size_t i = 0; i < count; ++i)
        if (scores[i] >= peak)
          set_bit(bits_.data(), docs[i] - origin);
    }
  }
}

std::size_t peak_finder::next(doc_range& range, float target, doc_id* docs) {
  const float peak = peak_for(target);
  if (range.from < window_.from || range.from >= window_.to || peak < marked_peak_) {
    const doc_range window = promising(range, target);
    range.from = window.empty() ? range.to : window.from;
    if (window.empty())
      return 0;
    mark(window, peak);
  }
  doc_range rest = range.within(window_);
  if (rest.empty())
    return 0;
  const std::size_t count = next_in_bits(bits_.data(), window_.from / 64 * 64, rest, docs);
  range.from = rest.from;
  return count;
}

}  // namespace troupe
