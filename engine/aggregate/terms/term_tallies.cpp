#include "engine/aggregate/terms/term_tallies.hpp"

#include <algorithm>
#include <utility>

namespace troupe::aggregate {
namespace {

constexpr std::size_t tally_lanes = 4;
constexpr std::size_t most_codes_in_lanes = 1024;
/// Looking a term up costs about as much as reading so many in their order.
constexpr std::size_t term_seek_cost = 3;

}  // namespace

void term_tallies::begin(std::size_t segment) {
  const std::size_t span = source_.span();
  has_lanes_ = span <= most_codes_in_lanes;
  tallies_.push_back({segment, counted_vector<std::uint32_t>(has_lanes_ ? span * tally_lanes : span,
                                                             shard_.memory)});
}

void term_tallies::count(std::span<const std::int64_t> codes) noexcept {
  std::uint32_t* const counts = tallies_.back().counts.data();
  const std::int64_t least = source_.least();
  const auto lane = static_cast<std::int64_t>(has_lanes_ ? source_.span() : 0);
  std::size_t at = 0;
  for (; at + tally_lanes <= codes.size(); at += tally_lanes) {
    ++counts[codes[at] - least];
    ++counts[codes[at + 1] - least + lane];
    ++counts[codes[at + 2] - least + 2 * lane];
    ++counts[codes[at + 3] - least + 3 * lane];
  }
  for (; at < codes.size(); ++at)
    ++counts[codes[at] - least];
  tallies_.back().total += codes.size();
  total_ += codes.size();
}

void term_tallies::end() noexcept {
  tally& last = tallies_.back();
  const std::size_t span = source_.span();
  for (std::size_t at = span; at < last.counts.size(); ++at)
    last.counts[at % span] += last.counts[at];
  last.counts.erase(last.counts.begin() + static_cast<std::ptrdiff_t>(span), last.counts.end());
  last.used = span - static_cast<std::size_t>(std::ranges::count(last.counts, 0U));
}

void term_tallies::release_all(taker take) {
  for (const tally& each : tallies_) {
    source_.open(each.segment);
    for (std::size_t place = 0; place < each.counts.size(); ++place) {
      if (place % max_rows == max_rows - 1)
        shard_.pace->step();
      if (each.counts[place] != 0)
        take(source_.key(source_.least() + static_cast<std::int64_t>(place)), each.counts[place]);
    }
  }
  tallies_.clear();
  total_ = 0;
}

std::vector<std::string> term_tallies::best_in(const tally& counted, std::size_t most,
                                               bool keys_ascend) {
  source_.open(counted.segment);
  const std::span<const std::uint32_t> counts = counted.counts;
  const auto is_better = [&](std::uint32_t left, std::uint32_t right) {
    return counts[left] != counts[right] ? counts[left] > counts[right]
                                         : left != right && (left < right) == keys_ascend;
  };
  std::vector<std::uint32_t> best;
  // One more, since `missing` may take a place that is not its own.
  const std::size_t wanted = most + 1;
  const auto trim = [&] {
    std::nth_element(best.begin(), best.begin() + static_cast<std::ptrdiff_t>(wanted - 1),
                     best.end(), is_better);
    best.resize(wanted);
  };
  std::uint32_t floor = 0;
  for (std::uint32_t ordinal = 0; ordinal < counts.size(); ++ordinal) {
    if (counts[ordinal] <= floor)
      continue;
    best.push_back(ordinal);
    if (best.size() == 2 * wanted) {
      trim();
      floor = counts[best.back()] - (keys_ascend ? 0 : 1);
    }
  }
  if (best.size() > wanted)
    trim();
  if (const auto missing = source_.missing_ordinal())
    best.push_back(static_cast<std::uint32_t>(*missing));
  std::ranges::sort(best);
  std::vector<std::string> terms;
  terms.reserve(best.size());
  for (const std::uint32_t ordinal : best)
    terms.emplace_back(source_.key(ordinal));
  return terms;
}

void term_tallies::release_best(std::size_t most, bool keys_ascend, taker take) {
  if (tallies_.empty())
    return;
  const tally& largest = *std::ranges::max_element(tallies_, {}, &tally::total);
  if (largest.used <= 2 * most) {
    release_all(take);
    return;
  }
  const bool is_only = largest.total == total_;
  const std::vector<std::string> terms = best_in(largest, most, keys_ascend);
  std::vector<std::uint32_t> sums = withdraw(terms);
  for (std::size_t place = 0; place < terms.size(); ++place)
    if (sums[place] != 0)
      take(terms[place], sums[place]);
  if (is_only)
    return;
  std::ranges::sort(sums);
  release_from(sums[sums.size() - most], take);
}

void term_tallies::release_from(std::uint64_t least, taker take) {
  if (total_ < least || total_ == 0)
    return;
  std::size_t budget = 0;
  for (const tally& each : tallies_)
    budget += each.used;
  budget /= term_seek_cost * tallies_.size();

  // Each segment has a share of `least - 1`. A term that exceeds no share cannot reach `least`.
  std::vector<std::uint32_t> shares;
  std::size_t candidates = 0;
  for (const tally& each : tallies_) {
    const auto share =
        static_cast<std::uint32_t>(static_cast<double>(least - 1) *
                                   static_cast<double>(each.total) / static_cast<double>(total_));
    shares.push_back(share);
    candidates += static_cast<std::size_t>(
        std::ranges::count_if(each.counts, [share](std::uint32_t count) { return count > share; }));
  }
  if (candidates > budget) {
    release_all(take);
    return;
  }
  std::vector<std::string> terms;
  for (std::size_t index = 0; index < tallies_.size(); ++index) {
    const tally& each = tallies_[index];
    source_.open(each.segment);
    for (std::uint32_t ordinal = 0; ordinal < each.counts.size(); ++ordinal)
      if (each.counts[ordinal] > shares[index])
        terms.emplace_back(source_.key(ordinal));
  }
  std::ranges::sort(terms);
  terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
  release(terms, take);
}

void term_tallies::release(std::span<const std::string> terms, taker take) {
  const std::vector<std::uint32_t> sums = withdraw(terms);
  for (std::size_t place = 0; place < terms.size(); ++place)
    if (sums[place] != 0)
      take(terms[place], sums[place]);
}

std::vector<std::uint32_t> term_tallies::withdraw(std::span<const std::string> terms) {
  std::vector<std::uint32_t> sums(terms.size());
  for (tally& each : tallies_) {
    shard_.pace->step();
    source_.open(each.segment);
    for (std::size_t place = 0; place < terms.size() && each.total != 0; ++place) {
      if (const auto ordinal = source_.ordinal_of(terms[place])) {
        const std::uint32_t count = std::exchange(each.counts[*ordinal], 0);
        sums[place] += count;
        each.total -= count;
        total_ -= count;
      }
    }
  }
  return sums;
}

}  // namespace troupe::aggregate
