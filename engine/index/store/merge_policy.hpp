#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace troupe {

struct merge_candidate {
  std::uint64_t bytes;
  /// From 0 to 1.
  double deleted_share = 0;
  bool merging = false;
};

/// Adjacent segments to be merged into one: `begin` up to, but without, `end`.
struct merge_range {
  std::size_t begin;
  std::size_t end;

  bool operator==(const merge_range&) const = default;
};

struct force_merge_options {
  /// Zero asks only for the merges that are due anyway.
  std::size_t max_segments = 0;
  bool only_expunge_deletes = false;
};

/// Chooses merges. Only neighbours merge, so documents stay in the order they were written.
struct merge_policy {
  /// The most useful merge that is due, if any. `segments` are oldest first.
  [[nodiscard]] std::optional<merge_range> next(std::span<const merge_candidate> segments) const;
  /// Merges that do not overlap and meet `options` in one pass. None of `segments` may be merging.
  [[nodiscard]] std::vector<merge_range> forced(std::span<const merge_candidate> segments,
                                                force_merge_options options) const;

  /// Lower than Lucene's, since merges are cheap here and each segment costs every search a
  /// look-up.
  std::size_t segments_per_tier = 6;
  /// Smaller segments are all of one tier.
  std::uint64_t floor_bytes = std::uint64_t{256} << 10;
  std::uint64_t max_bytes = std::uint64_t{5} << 30;
  double deleted_share_allowed = 0.2;
  double deleted_share_kept_by_expunge = 0.1;
};

}  // namespace troupe
