#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/aggregate/terms/owned_terms.hpp"
#include "engine/aggregate/values.hpp"

namespace troupe::aggregate {

/// The terms of one field, or the tuples of several, as *codes*: numbers that stand for them within
/// the open segment. A result is valid until the next call.
class term_source {
public:
  term_source(std::span<const value_request> fields, const aggregation& reader, shard_scope& shard);

  void describe(partial_writer& out) const;
  /// Of the first field.
  [[nodiscard]] const value_kind& kind() const noexcept { return parts_.front().reader->kind(); }
  /// Whether codes are the ordinals of one dictionary.
  [[nodiscard]] bool has_ordinals() const noexcept {
    return parts_.size() == 1 && kind().has_terms();
  }

  void open(std::size_t segment);
  /// Codes are from `least()` on, and fewer than `span()`, which saturates.
  [[nodiscard]] std::int64_t least() const noexcept { return least_; }
  [[nodiscard]] std::uint64_t span() const noexcept { return span_; }

  /// Each once for a row.
  [[nodiscard]] row_values<std::int64_t> codes(const doc_rows& rows);
  /// Needs one field, and at most `max_rows` documents.
  [[nodiscard]] row_values<std::int64_t> codes(doc_range docs);
  /// As `term_key.hpp` lays it out.
  [[nodiscard]] std::string_view key(std::int64_t code);

  // These need `has_ordinals`.
  [[nodiscard]] std::optional<std::uint32_t> ordinal_of(std::string_view term);
  /// It alone may be out of order.
  [[nodiscard]] std::optional<std::int64_t> missing_ordinal() const noexcept {
    return parts_.front().reader->missing_key();
  }

private:
  struct part {
    /// Makes nanoseconds milliseconds, and drops what a row repeats.
    row_values<std::int64_t> distinct(row_values<std::int64_t> read);
    void open(std::size_t segment);
    std::string_view key(std::int64_t code);

    std::unique_ptr<value_reader> reader;
    counted_vector<std::int64_t> values;
    counted_vector<std::uint32_t> rows;
    std::string number{};
    std::int64_t least = 0;
    std::uint64_t span = 0;
  };

  /// Extends each tuple so far by each of its row's values in `next`.
  void extend(const part& next, row_values<std::int64_t> values);
  [[nodiscard]] std::int64_t joined(std::int64_t tuple, const part& next, std::int64_t code);

  std::vector<part> parts_;
  std::int64_t least_ = 0;
  std::uint64_t span_ = 0;
  /// Whether a tuple's code has its parts as digits. Otherwise it is a pair's number in `pairs_`.
  bool has_digits_ = true;
  owned_terms pairs_;
  counted_vector<std::int64_t> tuples_;
  counted_vector<std::uint32_t> tuple_rows_;
  counted_vector<std::int64_t> shorter_;
  counted_vector<std::uint32_t> shorter_rows_;
  std::string key_;
};

}  // namespace troupe::aggregate
