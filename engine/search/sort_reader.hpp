#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "engine/index/format/field_reader.hpp"
#include "engine/index/segment.hpp"
#include "engine/search/matcher.hpp"
#include "engine/search/ranking.hpp"

namespace troupe {

class derived_reader;

/// A sort value as a number that means something within one segment. Lower is better, whatever the
/// key's source and direction.
using sort_rank = std::int64_t;

/// The best and the worst rank that a run of documents can have.
struct rank_bounds {
  sort_rank best;
  sort_rank worst;
};

/// Reads one sort key from one segment. Borrows both.
class sort_reader {
public:
  sort_reader(const sort_key& key, const segment& data, doc_id base);
  sort_reader(sort_reader&& other) noexcept;
  ~sort_reader();

  [[nodiscard]] bool needs_scores() const noexcept { return key_.by == sort_key::source::score; }
  /// Null unless the key is a field that the segment has, and a document's own values decide it.
  [[nodiscard]] const column* values() const noexcept;
  /// Null unless the nearest points of that field come first.
  [[nodiscard]] const field_reader* nearest_first() const noexcept;

  void read(doc_batch docs, const float* scores, sort_rank* out) const;
  /// For a field.
  [[nodiscard]] rank_bounds bounds(const value_bounds& of) const noexcept;
  [[nodiscard]] rank_bounds bounds() const noexcept;

  /// `value` may come from another segment; it then ranks between this one's values.
  [[nodiscard]] sort_rank rank_of(const sort_value& value) const;
  [[nodiscard]] sort_value value_of(sort_rank rank) const;
  /// For a sort by score.
  [[nodiscard]] float score_of(sort_rank rank) const noexcept;

private:
  [[nodiscard]] sort_rank rank_of_stored(std::int64_t stored) const noexcept {
    return (by_terms_ ? stored * ranks_per_term + ranks_per_term - 1 : stored) ^ flip_;
  }
  [[nodiscard]] sort_rank rank_of_term(const std::string& term) const;

  /// Below each term there is room for absent ones: below, at and above the key's missing value.
  static constexpr std::int64_t ranks_per_term = 4;

  const sort_key& key_;
  doc_id base_;
  const field_reader* field_;
  std::optional<column> values_;
  std::unique_ptr<derived_reader> derived_;
  bool by_terms_;
  std::int64_t flip_;
  sort_rank missing_ = 0;
};

/// Negative if `left` sorts first under `key`, positive if `right` does.
[[nodiscard]] int compare(const sort_value& left, const sort_value& right, const sort_key& key);

}  // namespace troupe
