#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/search/matcher.hpp"

namespace troupe {

/// Adds up the scores of many clauses for a few thousand neighbouring documents, in time that
/// follows their matches rather than the number of clauses times the documents.
class score_window {
public:
  /// Writes the first documents of `range` that match any of `clauses`, with the sum of their
  /// scores and the number that match, and removes that part of `range`.
  std::size_t next(std::span<matcher* const> clauses, doc_range& range, doc_id* docs, double* sums,
                   std::uint32_t* matches);

  /// How many clauses are summed for `doc` already, or 0.
  [[nodiscard]] std::size_t clauses_summed_for(doc_id doc) const noexcept {
    return window_.from <= doc && doc < window_.to ? clause_count_ : 0;
  }

private:
  static constexpr doc_id size = 4096;

  void add_up(std::span<matcher* const> clauses, doc_range window);

  doc_range window_;
  std::size_t clause_count_ = 0;
  std::array<std::uint64_t, size / 64> bits_{};
  std::array<double, size> sums_{};
  std::array<std::uint32_t, size> matches_{};
};

}  // namespace troupe
