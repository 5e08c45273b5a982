#include "engine/search/top_scores.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <functional>

namespace troupe {
namespace {

/// The vector sort asks the kernel for a seed, which takes longer than sorting this many.
constexpr std::size_t most_sorted_by_comparison = 48;

/// Scores are never negative, so their bits order as they do.
std::uint64_t pack_hit(float score, doc_id doc) noexcept {
  return std::uint64_t{std::bit_cast<std::uint32_t>(score + 0.0F)} << 32 | ~doc;
}

ranked_hit unpack_hit(std::uint64_t hit) noexcept {
  return {~static_cast<doc_id>(hit), std::bit_cast<float>(static_cast<std::uint32_t>(hit >> 32))};
}

}  // namespace

top_scores::top_scores(std::uint32_t size, float floor)
    : size_(size), next_cut_(size), bottom_(pack_hit(floor, ~doc_id{0})) {}

float top_scores::threshold(doc_id from) const noexcept {
  const bool loses_ties = base_ + from > unpack_hit(bottom_).doc;
  return unpack_hit(bottom_ + (loses_ties ? std::uint64_t{1} << 32 : 0)).score;
}

void top_scores::offer(doc_batch docs, const float* scores) {
  if (hits_.size() < count_ + docs.size())
    hits_.resize(2 * count_ + block_size);
  std::size_t count = count_;
  for (std::size_t i = 0; i < docs.size(); ++i) {
    const std::uint64_t hit = pack_hit(scores[i], base_ + docs[i]);
    hits_[count] = hit;
    count += hit > bottom_ && (hidden_ == nullptr || !hidden_->contains(docs[i])) ? 1 : 0;
  }
  count_ = count;
  if (count_ >= next_cut_) {
    cut_back();
    bottom_ = hits_[size_ - 1];
    next_cut_ = size_ + size_ / 3 + 1;
  }
}

void top_scores::cut_back() {
  thread_local const hwy::Sorter sort;
  if (count_ <= most_sorted_by_comparison)
    std::sort(hits_.data(), hits_.data() + count_, std::greater{});
  else
    sort(hits_.data(), count_, hwy::SortDescending{});
  count_ = std::min(count_, size_);
}

std::vector<ranked_hit> top_scores::finish() {
  if (count_ > 0)
    cut_back();
  std::vector<ranked_hit> best(count_);
  std::transform(hits_.data(), hits_.data() + count_, best.begin(), unpack_hit);
  return best;
}

}  // namespace troupe
