#include "engine/index/store/merge_policy.hpp"

#include <algorithm>

namespace troupe {
namespace {

using candidates = std::span<const merge_candidate>;

/// A tier reaches down to this share of its largest segment.
constexpr double tier_depth = 0.2;
/// A tier that has overfilled, as in a burst of writes, is merged in one pass up to this width.
constexpr std::size_t widest_merge = 30;

double live_bytes(const merge_candidate& segment) noexcept {
  return static_cast<double>(segment.bytes) * (1 - segment.deleted_share);
}

/// The oldest segments, up to the last that is about as large as the largest.
struct tier {
  merge_range range;
  /// Smaller members only lie between larger ones.
  double bottom;
};

tier first_tier(const merge_policy& policy, candidates segments, merge_range within) {
  double largest = 0;
  for (std::size_t i = within.begin; i < within.end; ++i)
    largest = std::max(largest, live_bytes(segments[i]));
  const auto floor = static_cast<double>(policy.floor_bytes);
  const double bottom = largest <= floor ? 0 : std::max(largest * tier_depth, floor);
  while (live_bytes(segments[within.end - 1]) < bottom)
    --within.end;
  return {within, bottom};
}

/// Prefers the small segments caught between large ones, which costs next to nothing.
merge_range relieve(const merge_policy& policy, candidates segments, const tier& full) {
  const auto is_small = [&](std::size_t i) {
    return i < full.range.end && live_bytes(segments[i]) < full.bottom;
  };
  std::size_t begin = full.range.begin;
  while (begin < full.range.end && !(is_small(begin) && is_small(begin + 1)))
    ++begin;
  const bool only_small = begin < full.range.end;
  if (!only_small)
    begin = full.range.begin;

  std::size_t end = begin;
  const std::size_t last =
      std::min(full.range.end, begin + std::max(policy.segments_per_tier, widest_merge));
  for (double total = 0; end < last && (!only_small || is_small(end)); ++end) {
    total += live_bytes(segments[end]);
    if (total > static_cast<double>(policy.max_bytes))
      break;
  }
  return {begin, end};
}

/// Newest first, because the smallest merges remove the most segments for their cost.
std::optional<merge_range> next_by_tier(const merge_policy& policy, candidates segments) {
  const auto is_free = [&](std::size_t i) {
    return !segments[i].merging &&
           live_bytes(segments[i]) * 2 <= static_cast<double>(policy.max_bytes);
  };
  std::optional<merge_range> chosen;
  for (merge_range rest{0, 0}; rest.end < segments.size(); rest.begin = ++rest.end) {
    while (rest.end < segments.size() && is_free(rest.end))
      ++rest.end;
    while (rest.end - rest.begin >= policy.segments_per_tier) {
      const tier found = first_tier(policy, segments, rest);
      if (found.range.end - found.range.begin >= policy.segments_per_tier)
        chosen = relieve(policy, segments, found);
      rest.begin = found.range.end;
    }
  }
  return chosen;
}

std::optional<merge_range> next_by_deletions(const merge_policy& policy, candidates segments) {
  double total = 0;
  double total_deleted = 0;
  auto most_deleted = static_cast<double>(policy.floor_bytes);
  std::optional<merge_range> chosen;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const double deleted = static_cast<double>(segments[i].bytes) * segments[i].deleted_share;
    total += live_bytes(segments[i]);
    if (segments[i].merging)
      continue;
    total += deleted;
    total_deleted += deleted;
    if (segments[i].deleted_share > policy.deleted_share_allowed && deleted > most_deleted) {
      most_deleted = deleted;
      chosen = {i, i + 1};
    }
  }
  return total_deleted > total * policy.deleted_share_allowed ? chosen : std::nullopt;
}

merge_range cheapest_window(candidates segments, std::size_t length) {
  merge_range cheapest{0, length};
  double saved = 0;
  double most_saved = 0;
  for (std::size_t end = length; end < segments.size(); ++end) {
    saved += live_bytes(segments[end - length]) - live_bytes(segments[end]);
    if (saved > most_saved) {
      most_saved = saved;
      cheapest = {end + 1 - length, end + 1};
    }
  }
  return cheapest;
}

}  // namespace

std::optional<merge_range> merge_policy::next(candidates segments) const {
  const std::optional<merge_range> by_tier = next_by_tier(*this, segments);
  return by_tier ? by_tier : next_by_deletions(*this, segments);
}

std::vector<merge_range> merge_policy::forced(candidates segments,
                                              force_merge_options options) const {
  if (options.max_segments > 0 && segments.size() > options.max_segments)
    return {cheapest_window(segments, segments.size() - options.max_segments + 1)};
  std::vector<merge_range> rewrites;
  if (options.only_expunge_deletes || options.max_segments == 1) {
    const double kept = options.only_expunge_deletes ? deleted_share_kept_by_expunge : 0;
    for (std::size_t i = 0; i < segments.size(); ++i)
      if (segments[i].deleted_share > kept)
        rewrites.push_back({i, i + 1});
  }
  return rewrites;
}

}  // namespace troupe
