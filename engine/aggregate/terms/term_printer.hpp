#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/aggregate/finished.hpp"
#include "engine/aggregate/value_kind.hpp"

namespace troupe::aggregate {

/// Prints one field's part of a bucket's key, whichever types the field has in the indices.
class term_printer {
public:
  term_printer(const value_request& request, const aggregation& reader) noexcept
      : kind_(request), reader_(reader) {}

  /// Reads a shard's `value_kind`. Throws a 400 if its keys cannot be compared with the others'.
  void add_kind(partial_reader& in);

  [[nodiscard]] bool has_values() const noexcept { return family_.has_value(); }
  /// For `typed_keys`.
  [[nodiscard]] std::string_view type() const noexcept;
  /// Writes `key` and perhaps `key_as_string`, and sets the bucket's label and position.
  void write_members(std::string_view key, json_writer& out, finished_bucket& bucket);
  /// Writes an element of a tuple, and returns it as text.
  std::string write_element(std::string_view key, json_writer& out);

private:
  [[nodiscard]] std::string text_of(std::string_view key);
  void write_number(std::string_view key, json_writer& out) const;

  merged_kind kind_;
  const aggregation& reader_;
  /// Dates and booleans count as numbers.
  std::optional<value_family> family_;
  bool is_fractional_ = false;
};

}  // namespace troupe::aggregate
