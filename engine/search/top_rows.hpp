#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/index/view.hpp"
#include "engine/search/matcher.hpp"
#include "engine/search/sort_reader.hpp"

namespace troupe {

struct sorted_hit {
  /// The number in the view.
  doc_id doc;
  std::vector<sort_value> values;
  sort_value group;
};

/// The priority queue of a search that sorts by keys, pages or collapses: the best hits of one
/// segment. A hit is a row of ranks that ends with its document. Borrows all that it is given.
class top_rows final : public hit_sink {
public:
  /// `order.sort` is not empty. `to_beat`, if not null, is the last of a full page from other
  /// segments. `source` supplies scores where a key needs them.
  top_rows(const ranking& order, const live_segment& segment, doc_id base, matcher& source,
           const sorted_hit* to_beat);

  [[nodiscard]] const sort_reader& first_key() const noexcept { return keys_.front(); }
  /// Whether documents numbered `from` or higher, with these bounds on the first key, can be hits.
  [[nodiscard]] bool may_want(rank_bounds bounds, doc_id from) const noexcept;

  /// For a sort by ascending document: where the hits may begin, and whether they have ended.
  [[nodiscard]] std::int64_t doc_of_cursor() const noexcept {
    return after_.empty() ? 0 : std::max<std::int64_t>(after_.front(), 0) - base_;
  }
  [[nodiscard]] bool is_past_doc(doc_id doc) const noexcept {
    return !bottom_.empty() && base_ + doc > bottom_.front();
  }

  /// For a sort that begins with the descending score.
  [[nodiscard]] float threshold(doc_id from) const noexcept override;
  /// `scores` may be null.
  void offer(doc_batch docs, const float* scores) override;

  /// Best first.
  [[nodiscard]] std::vector<sorted_hit> finish();

private:
  using row = std::span<const sort_rank>;
  using group_key = std::optional<std::int64_t>;

  [[nodiscard]] std::size_t width() const noexcept { return keys_.size() + 1; }
  [[nodiscard]] std::size_t row_count() const noexcept { return rows_.size() / width(); }
  [[nodiscard]] row row_at(std::size_t index) const noexcept {
    return {rows_.data() + index * width(), width()};
  }
  [[nodiscard]] bool is_after_cursor(row hit) const noexcept;
  [[nodiscard]] group_key group_of(row hit) const;
  [[nodiscard]] sort_value group_value(group_key group) const;
  void add(row hit);
  void cut_back();

  const ranking& order_;
  const live_segment& segment_;
  doc_id base_;
  matcher& source_;
  std::vector<sort_reader> keys_;
  bool needs_scores_ = false;
  /// Paging by groups must learn each group's best hit, even one that was on an earlier page.
  bool keeps_all_groups_;
  std::vector<sort_rank> after_;
  /// Only rows before this one are wanted. Empty while there is room for any.
  std::vector<sort_rank> bottom_;

  std::vector<sort_rank> rows_;
  std::size_t changes_until_cut_;
  std::vector<block_array<sort_rank>> batch_ranks_;
  std::vector<sort_rank> candidate_;

  const field_reader* group_field_ = nullptr;
  std::optional<column> group_values_;
  absl::flat_hash_map<group_key, std::uint32_t> row_of_group_;
};

}  // namespace troupe
