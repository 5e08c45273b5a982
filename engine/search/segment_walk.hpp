#pragma once

#include <cstdint>

#include "engine/index/view.hpp"
#include "engine/search/matcher.hpp"
#include "engine/search/top_rows.hpp"

namespace troupe {

/// The matches counted so far.
struct match_count {
  /// Counting may stop once it has passed this.
  std::uint64_t limit;
  std::uint64_t total = 0;

  [[nodiscard]] bool open() const noexcept { return total <= limit; }
};

/// Takes one segment's matches to a queue and to the count, in the order that does least work.
/// Counting goes its own way wherever that is cheaper, so ranking can prune from the first hit.
class segment_walk {
public:
  segment_walk(const live_segment& segment, matcher& source, match_count& count,
               pacer& pace) noexcept
      : segment_(segment), source_(source), count_(count), pace_(pace) {}

  void only_count() { count_in(source_.traits().span); }
  /// For a sort that begins with the descending score.
  void by_score(hit_sink& sink);
  void by_score(top_rows& rows);
  /// For any other.
  void by_key(top_rows& rows, const sort_key& first);

private:
  void count_in(doc_range range);
  void count_batch(doc_batch docs);
  void in_order(top_rows& rows);
  void nearest_first(top_rows& rows, const field_reader& points);
  void best_zones_first(top_rows& rows, const column& values);
  void best_blocks_first(top_rows& rows, const column& values, doc_range zone);

  const live_segment& segment_;
  matcher& source_;
  match_count& count_;
  pacer& pace_;
};

}  // namespace troupe
