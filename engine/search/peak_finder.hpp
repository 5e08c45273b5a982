#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/search/matcher.hpp"

namespace troupe {

/// Prunes a union whose total is its best clause's score plus `share` times the others'. A total
/// can be high only if some one clause is, so each clause can pass over its own weak blocks without
/// regard to the rest. Borrows the clauses, whose scores may be infinite.
class peak_finder {
public:
  /// `share` is from 0 to 1.
  peak_finder(std::vector<matcher*> clauses, float share);

  [[nodiscard]] static float total(float best, double others, float share) noexcept {
    return share == 0 ? best : static_cast<float>(best + others * share);
  }

  /// The strongest first.
  [[nodiscard]] std::span<matcher* const> clauses() const noexcept { return clauses_; }
  [[nodiscard]] float share() const noexcept { return share_; }

  /// No total is higher, anywhere or in `range`.
  [[nodiscard]] float best_total() const noexcept;
  [[nodiscard]] float best_total_in(doc_range range) const;
  /// What the best clause of a document must score for its total to be `target`.
  [[nodiscard]] float peak_for(float target) const noexcept;

  /// As `matcher`'s.
  [[nodiscard]] doc_range promising(doc_range range, float target) const;
  /// Writes the documents of some first part of `range` whose total may be `target`, and removes
  /// that part.
  std::size_t next(doc_range& range, float target, doc_id* docs);

private:
  void mark(doc_range window, float peak);

  std::vector<matcher*> clauses_;
  float share_;

  /// The documents of `window_` in which a clause scores `marked_peak_`.
  doc_range window_;
  float marked_peak_ = 0;
  window_bits bits_;
};

}  // namespace troupe
