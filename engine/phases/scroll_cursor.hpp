#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "engine/search/ranking.hpp"

namespace troupe {

class searcher;
struct hits_request;

/// One shard's place in a scroll. It ranks further ahead each time, so that most pages cost only
/// their fetch, and hits that lose to other shards' are not ranked again.
class scroll_cursor {
public:
  /// `order.size` is the size of a page.
  explicit scroll_cursor(ranking order);

  /// Whether no page has been given yet.
  [[nodiscard]] bool is_at_start() const noexcept { return is_at_start_; }
  /// What `next_page` will rank by. Null if it need not rank.
  [[nodiscard]] const ranking* pending() const noexcept;

  /// The best hits that have not been consumed, with the total and the best score of the whole
  /// scroll. If it is told to stop, it gives no hits, so that none is passed over.
  [[nodiscard]] ranked_hits next_page(const searcher& source,
                                      absl::FunctionRef<bool()> should_stop);
  /// Says that the first `count` hits of the last page have gone to the client.
  void consume(std::size_t count) noexcept { next_ = page_start_ + count; }

private:
  void add(const ranked_hits& more);

  /// Ends with the document, so that no two hits tie. Begins after the last hit of `ahead_`.
  ranking order_;
  std::uint32_t page_size_;
  /// How many of the keys the client asked for.
  std::size_t shown_keys_;
  ranked_hits ahead_;
  /// Places in `ahead_`.
  std::size_t next_ = 0;
  std::size_t page_start_ = 0;
  bool is_at_start_ = true;
  bool has_ranked_all_ = false;
};

/// The body of a search whose hits merge as those of `wanted` do, and which says nothing more.
[[nodiscard]] std::string merge_outline(const hits_request& wanted);

}  // namespace troupe
