#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/index/view.hpp"
#include "engine/query/query.hpp"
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
  /// The best rank on the first key that any of `docs`, with these bounds, can have as a hit.
  [[nodiscard]] sort_rank best_wanted(rank_bounds bounds, doc_range docs) const noexcept;
  /// Whether any of `docs`, with these bounds on the first key, can be a hit.
  [[nodiscard]] bool may_want(rank_bounds bounds, doc_range docs) const noexcept;

  /// Whether the first key never gets better from one document to the next.
  [[nodiscard]] bool follows_documents() const noexcept { return ordered_keys_ > 0; }
  /// If so: where in `range` the hits may begin, and whether they end before `doc`.
  [[nodiscard]] doc_id first_after_cursor(doc_range range) const;
  [[nodiscard]] bool is_past(doc_id doc) const;

  /// For pages that are sorted by one key and then by document: the first document that may tie
  /// with the cursor. Zero for any other search.
  [[nodiscard]] doc_id first_to_tie_with_cursor() const noexcept;
  /// Whether only ties with the cursor are still wanted.
  [[nodiscard]] bool is_full_of_ties() const noexcept {
    return !after_.empty() && !bottom_.empty() && bottom_[0] == after_[0];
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
  /// Compares `doc` with a row by the keys that follow the documents' order.
  [[nodiscard]] int compare_ordered(doc_id doc, row other) const;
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
  /// How many of the first keys, taken together, follow the documents' order.
  std::size_t ordered_keys_ = 0;
  /// Whether documents that tie on the first key go by their number.
  bool ties_by_doc_;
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
  key_range group_ordinals_{};
  absl::flat_hash_map<group_key, std::uint32_t> row_of_group_;
};

}  // namespace troupe
