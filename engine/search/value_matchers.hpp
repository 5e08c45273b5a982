#pragma once

#include <absl/functional/any_invocable.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/index/format/column.hpp"
#include "engine/index/format/postings.hpp"
#include "engine/query/query.hpp"
#include "engine/search/matcher.hpp"

namespace troupe {

/// Ascending ranges of keys that neither touch nor overlap.
class key_set {
public:
  enum class overlap : std::uint8_t { none, some, all };

  explicit key_set(std::vector<key_range> ranges);

  [[nodiscard]] const std::vector<key_range>& ranges() const noexcept { return ranges_; }
  /// The first range that ends at `key` or later, or null.
  [[nodiscard]] const key_range* reaching(std::int64_t key) const noexcept;
  [[nodiscard]] bool holds_any(const column_values& values) const noexcept;
  /// How many documents with these bounds have a value in the set.
  [[nodiscard]] overlap overlap_with(const value_bounds& bounds) const noexcept;

private:
  std::vector<key_range> ranges_;
};

/// The documents with a value in a set, read from a column. The bounds of a zone or a block settle
/// most of them unread if the values follow the documents' order, as times do.
class column_matcher final : public matcher {
public:
  /// `matches` is an estimate.
  column_matcher(const column& values, key_set wanted, std::uint64_t matches, float score);

  /// How many documents lie in zones that their bounds do not settle.
  [[nodiscard]] std::uint64_t unsettled() const noexcept { return unsettled_; }

  std::size_t next(doc_range& range, doc_id* docs) override;
  std::size_t select(doc_batch docs, batch_place* places) override;
  void fill(doc_range window, std::uint64_t* bits) override;

private:
  struct survey {
    matcher_traits traits;
    std::uint64_t unsettled;
  };
  [[nodiscard]] static survey survey_zones(const column& values, const key_set& wanted,
                                           std::uint64_t matches) noexcept;
  column_matcher(const survey& zones, const column& values, key_set& wanted, float score);

  void mark_block(std::size_t block, std::uint64_t* bits) const noexcept;

  column values_;
  key_set wanted_;
  std::uint64_t unsettled_;
  window_reader windows_;
};

/// The documents of many lists, gathered on first use in time that follows their number.
class gathered_matcher final : public matcher {
public:
  /// `checked` means that only those of the list's documents count that the prober selects.
  using list_visitor = absl::FunctionRef<void(const postings& list, bool checked)>;
  using list_source = absl::AnyInvocable<void(list_visitor) const>;

  /// `prober` has the same matches, and spares the gathering if the lists only ever filter. It may
  /// be null if no list is checked. `work_per_match` is in nanoseconds.
  gathered_matcher(list_source lists, matcher* prober, std::uint64_t matches, doc_id doc_count,
                   float score, std::uint64_t work_per_match = 3);

  std::size_t next(doc_range& range, doc_id* docs) override;
  std::size_t select(doc_batch docs, batch_place* places) override;
  void fill(doc_range window, std::uint64_t* bits) override;

private:
  void gather();

  list_source lists_;
  matcher* prober_;
  doc_id doc_count_;
  bool gathered_ = false;
  /// A few matches are a sorted list; more are bits.
  std::vector<doc_id> few_;
  std::optional<doc_bitset> many_;
};

}  // namespace troupe
