#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/value_kind.hpp"
#include "engine/index/format/column.hpp"

namespace troupe {
struct field_mapping;
}

namespace troupe::aggregate {

/// The values of some rows. Those of one row are neighbours, and ascend.
template <class Value>
struct row_values {
  [[nodiscard]] std::size_t row(std::size_t place) const noexcept {
    return rows != nullptr ? rows[place] : place;
  }

  std::span<const Value> values;
  /// Null if each row has exactly one.
  const std::uint32_t* rows = nullptr;
};

/// One field on one shard, read a batch at a time. `missing` is filled in, also where the field is
/// unmapped. A *key* is a number's or a point's key, or for terms, addresses and ranges an ordinal
/// within the open segment; `missing` has an ordinal too, which need not be in order. Only the
/// values of a flattened field's own key are given. A result is valid until the next read.
class value_reader {
public:
  /// Throws a 400 if the field has no doc values, or is not of one of the `accepted` families.
  /// An unmapped field is taken to be of the first of them that `missing` and `value_type` allow.
  value_reader(const value_request& request, const aggregation& reader,
               std::span<const value_family> accepted, shard_scope& shard);
  ~value_reader();

  [[nodiscard]] const value_kind& kind() const noexcept;
  /// Null if it is unmapped.
  [[nodiscard]] const field_mapping* field() const noexcept;

  void open(std::size_t segment);

  /// A number that a document repeats is given as often.
  [[nodiscard]] row_values<std::int64_t> keys(const doc_rows& rows);
  /// Each once.
  [[nodiscard]] row_values<std::int64_t> distinct_keys(const doc_rows& rows);
  /// Dates are milliseconds, and booleans 0 and 1.
  [[nodiscard]] row_values<double> numbers(const doc_rows& rows);
  /// Like `keys` for a run of at most `max_rows` documents, without listing them.
  [[nodiscard]] row_values<std::int64_t> keys(doc_range docs);

  /// Of the keys of all documents in the open segment. Empty if there are none.
  [[nodiscard]] value_bounds bounds() const noexcept;
  /// Bounds that hold for the keys of these documents, from the headers of blocks and zones.
  [[nodiscard]] value_bounds bounds(doc_range docs) const noexcept;
  /// Of all segments. Not for ordinals.
  [[nodiscard]] value_bounds shard_bounds() const;

  /// The ordinals of the open segment are below this.
  [[nodiscard]] std::uint32_t ordinal_end() const noexcept;
  /// Without a flattened field's prefix. Valid until the next call, and quickest in ascending
  /// order.
  [[nodiscard]] std::string_view term(std::uint32_t ordinal);
  /// The ordinal of the first term of the open segment that is not below `wanted`, leaving aside a
  /// `missing` that no document has.
  [[nodiscard]] std::uint32_t lower_bound(std::string_view wanted);
  /// The key or ordinal that stands for `missing`, if that was given.
  [[nodiscard]] std::optional<std::int64_t> missing_key() const noexcept;

private:
  struct parts;

  std::unique_ptr<parts> parts_;
};

}  // namespace troupe::aggregate
