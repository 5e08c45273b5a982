#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <absl/numeric/int128.h>

#include "engine/aggregate/keys/composite_source.hpp"
#include "engine/aggregate/keys/derived_values.hpp"
#include "engine/aggregate/values.hpp"

namespace troupe::aggregate {

/// Where a part of a key stands in its source's order, within one segment. Values have even ranks,
/// which leaves room for terms that the segment lacks.
using part_rank = absl::int128;

/// One source of a composite on one shard. Its *values* are ordinals or a `key_part::number`.
class source_reader {
public:
  /// The values that lie between two ranks, both included.
  struct window {
    std::int64_t least;
    std::int64_t greatest;
    bool has_null;
  };

  /// Below and above any part.
  static constexpr part_rank lowest = absl::MakeInt128(-16, 0);
  static constexpr part_rank highest = absl::MakeInt128(16, 0);

  source_reader(const composite_source& source, const aggregation& node, shard_scope& shard);

  [[nodiscard]] const composite_source& source() const noexcept { return source_; }
  [[nodiscard]] const value_kind& kind() const noexcept { return reader_.kind(); }
  [[nodiscard]] part_type type() const noexcept { return type_; }

  void open(std::size_t segment) { reader_.open(segment); }
  /// Those of a row ascend, each once.
  [[nodiscard]] row_values<std::int64_t> values(const doc_rows& rows);
  /// False if the bounds of their blocks show that none of the documents is in the window.
  [[nodiscard]] bool may_reach(doc_range docs, const window& wanted);

  [[nodiscard]] part_rank rank_of(std::int64_t value) const noexcept {
    const part_rank doubled = part_rank{value} + value;
    return source_.is_descending ? -doubled : doubled;
  }
  [[nodiscard]] part_rank null_rank() const noexcept {
    return absl::MakeInt128(source_.is_missing_last ? 8 : -8, 0);
  }
  [[nodiscard]] part_rank rank_of(const key_part& part);
  /// `rank` is that of a value or of null.
  [[nodiscard]] key_part part_at(part_rank rank);
  [[nodiscard]] window between(part_rank first, part_rank last) const noexcept;

private:
  /// Never descends as `key` ascends, except for tiles.
  [[nodiscard]] std::optional<std::int64_t> value_of(std::int64_t key);

  const composite_source& source_;
  value_reader reader_;
  part_type type_;
  bool keys_are_values_;
  derived_values derived_;
  /// The bucket of time that was found last.
  std::int64_t period_start_ = 0;
  std::int64_t period_end_ = 0;
};

}  // namespace troupe::aggregate
