#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/index/format/term_dictionary.hpp"
#include "engine/index/format/term_guides.hpp"
#include "engine/index/term_walk.hpp"

namespace troupe {

struct boosted_range {
  ordinal_range terms;
  /// Zero is none.
  float boost = 0;
};

/// Gives the weighted terms of some ranges best first, and equals in their order. It reads only the
/// blocks whose greatest weight could beat the next term. Borrows the segment and the ranges.
class heaviest_terms {
public:
  heaviest_terms(const term_cursor& terms, std::span<const boosted_range> ranges);

  /// False after the last.
  bool next();
  [[nodiscard]] const term_cursor& current() const noexcept { return terms_; }
  /// The weight times the boost, or whichever of them is not zero.
  [[nodiscard]] float score() const noexcept { return score_; }

private:
  /// The terms that a range has under one node of the tree, or one term.
  struct part {
    /// No term of it scores higher.
    float bound;
    std::uint32_t first;
    std::uint32_t range;
    /// 0 for a term, and otherwise one more than the level in the tree.
    std::uint32_t height;

    [[nodiscard]] bool operator<(const part& other) const noexcept {
      return bound != other.bound ? bound < other.bound : first > other.first;
    }
  };

  /// Adds the parts of that height for a range's terms from `first` up to `end`.
  void add_parts(std::uint32_t range, std::uint64_t first, std::uint64_t end, std::uint32_t height);

  term_cursor terms_;
  peak_tree peaks_;
  std::span<const boosted_range> ranges_;
  std::vector<part> heap_;
  float score_ = 0;
};

}  // namespace troupe
