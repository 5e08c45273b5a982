#pragma once

#include <cstdint>
#include <vector>

#include "engine/search/matcher.hpp"
#include "engine/search/ranking.hpp"

namespace troupe {

/// The priority queue of a search by score: the best `size` hits of all segments. A hit is one
/// 64-bit number that orders as hits do. New ones pile up and are cut back by a vector sort, which
/// is faster than keeping a heap in order.
class top_scores final : public hit_sink {
public:
  /// Wants no hit that scores below `floor`.
  top_scores(std::uint32_t size, float floor);

  /// `hidden` may be null.
  void begin_segment(doc_id base, const doc_bitset* hidden) noexcept {
    base_ = base;
    hidden_ = hidden;
  }

  [[nodiscard]] float threshold(doc_id from) const noexcept override;
  void offer(doc_batch docs, const float* scores) override;

  /// Best first.
  [[nodiscard]] std::vector<ranked_hit> finish();

private:
  void cut_back();

  std::size_t size_;
  std::size_t next_cut_;
  std::size_t count_ = 0;
  std::vector<std::uint64_t> hits_;
  /// Only hits above this are wanted.
  std::uint64_t bottom_;
  doc_id base_ = 0;
  const doc_bitset* hidden_ = nullptr;
};

}  // namespace troupe
