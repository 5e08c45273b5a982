#include "engine/suggest/heaviest_terms.hpp"

#include <algorithm>

#include "engine/base/term_weight.hpp"

namespace troupe {
namespace {

static_assert(terms_per_block == 16 && peak_tree::fan_out == 16);

/// How many terms lie under a part.
std::uint64_t width_at(std::uint32_t height) noexcept {
  return std::uint64_t{1} << (4 * height);
}

float score_of(std::uint32_t weight, float boost) noexcept {
  return boost == 0 ? static_cast<float>(weight) : static_cast<float>(std::max(weight, 1U)) * boost;
}

}  // namespace

heaviest_terms::heaviest_terms(const term_cursor& terms, std::span<const boosted_range> ranges)
    : terms_(terms), peaks_(terms.peaks()), ranges_(ranges) {
  for (std::uint32_t range = 0; range < ranges.size(); ++range) {
    const ordinal_range all = ranges[range].terms;
    std::uint32_t height = 1;
    while (width_at(height + 1) <= all.size())
      ++height;
    add_parts(range, all.first, all.end, height);
  }
}

void heaviest_terms::add_parts(std::uint32_t range, std::uint64_t first, std::uint64_t end,
                               std::uint32_t height) {
  const std::uint64_t width = width_at(height);
  for (; first < end; first = (first / width + 1) * width) {
    const auto ordinal = static_cast<std::uint32_t>(first);
    if (height == 0)
      terms_.seek_ordinal(ordinal);
    const std::uint32_t weight = height == 0 ? term_weight(terms_.term()).value_or(0)
                                             : peaks_.level(height - 1)[first / width];
    heap_.push_back({score_of(weight, ranges_[range].boost), ordinal, range, height});
    std::push_heap(heap_.begin(), heap_.end());
  }
}

bool heaviest_terms::next() {
  while (!heap_.empty()) {
    std::pop_heap(heap_.begin(), heap_.end());
    const part best = heap_.back();
    heap_.pop_back();
    if (best.height == 0) {
      score_ = best.bound;
      return terms_.seek_ordinal(best.first);
    }
    const std::uint64_t width = width_at(best.height);
    const std::uint64_t end =
        std::min<std::uint64_t>((best.first / width + 1) * width, ranges_[best.range].terms.end);
    add_parts(best.range, best.first, end, best.height - 1);
  }
  return false;
}

}  // namespace troupe
