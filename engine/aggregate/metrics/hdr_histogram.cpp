#include "engine/aggregate/metrics/hdr_histogram.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <hwy/contrib/sort/vqsort.h>

#include "engine/aggregate/metrics/field_metric.hpp"
#include "engine/base/error.hpp"

namespace troupe::aggregate {

hdr_histogram::hdr_histogram(memory_account& memory, unsigned digits)
    : waiting_(memory), counts_(memory) {
  constexpr std::array<unsigned, 6> fraction_bits{0, 4, 7, 10, 14, 17};
  dropped_bits_ = 52 - fraction_bits.at(digits);
}

void hdr_histogram::add(std::span<const double> values, std::size_t batch) {
  for (const double value : values) {
    if (value < 0 || !std::isfinite(value)) [[unlikely]]
      throw error{errors::illegal_argument, "Negative values are not supported by HDR aggregation"};
    waiting_.push_back(cell_of(value));
  }
  total_ += std::ssize(values);
  if (waiting_.size() >= std::max(batch, settled_))
    settle();
}

void hdr_histogram::add(partial_reader& in) {
  for (std::size_t left = in.count(); left > 0; --left) {
    const std::int64_t place = in.integer();
    partial_reader::expect(place >= 0 && place <= cell_of(std::numeric_limits<double>::max()));
    const std::int64_t before = std::exchange(total_, add_value_count(total_, in));
    counts_.emplace_back(static_cast<cell>(place), total_ - before);
  }
  if (counts_.size() > 2 * settled_)
    settle();
}

void hdr_histogram::write(partial_writer& out) {
  settle();
  out.integer(std::ssize(counts_));
  for (const auto& [place, count] : counts_) {
    out.integer(place);
    out.integer(count);
  }
}

double hdr_histogram::quantile(double share) {
  settle();
  if (total_ == 0)
    return std::numeric_limits<double>::quiet_NaN();
  // A little less, so that a product that is whole but for rounding is not rounded up.
  const double wanted = share * (1 - 0x1p-50) * static_cast<double>(total_);
  auto found = counts_.begin();
  for (std::int64_t seen = found->second;
       static_cast<double>(seen) < wanted && found + 1 != counts_.end(); seen += found->second)
    ++found;
  if (share == 0 || found->first == 0)
    return bottom_of(found->first);
  // HdrHistogram counts in whole units, each as wide as the lowest cell above zero.
  const cell lowest = counts_[counts_.front().first == 0 ? 1 : 0].first;
  return bottom_of(found->first + 1) - (bottom_of(lowest + 1) - bottom_of(lowest));
}

double hdr_histogram::share_below(double value) {
  settle();
  std::int64_t seen = 0;
  for (const auto& [place, count] : counts_) {
    if (bottom_of(place) > value)
      break;
    seen += count;
  }
  return static_cast<double>(seen) / static_cast<double>(total_);
}

hdr_histogram::cell hdr_histogram::cell_of(double value) const noexcept {
  return static_cast<cell>(std::bit_cast<std::uint64_t>(std::abs(value)) >> dropped_bits_);
}

double hdr_histogram::bottom_of(cell place) const noexcept {
  return std::bit_cast<double>(std::uint64_t{place} << dropped_bits_);
}

void hdr_histogram::settle() {
  if (waiting_.empty() && settled_ == counts_.size())
    return;
  if (settled_ < counts_.size())
    std::ranges::sort(counts_);
  thread_local const hwy::Sorter sort;
  sort(waiting_.data(), waiting_.size(), hwy::SortAscending{});

  decltype(counts_) merged{counts_.get_allocator()};
  const auto append = [&merged](cell place, std::int64_t count) {
    if (merged.empty() || merged.back().first != place)
      merged.emplace_back(place, 0);
    merged.back().second += count;
  };
  auto next = waiting_.begin();
  for (const auto& [place, count] : counts_) {
    for (; next != waiting_.end() && *next < place; ++next)
      append(*next, 1);
    append(place, count);
  }
  for (; next != waiting_.end(); ++next)
    append(*next, 1);
  counts_.swap(merged);
  settled_ = counts_.size();
  waiting_.clear();
}

}  // namespace troupe::aggregate
