#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/aggregate/finished.hpp"

namespace troupe::aggregate {

/// What stands for the value of a bucket that has none.
enum class gap_policy : std::uint8_t { skip, insert_zeros, keep_values };

[[nodiscard]] gap_policy read_gap_policy(const json_value& option);

/// A `buckets_path` such as `sales['hat']>prices.avg`. Borrows its text.
class bucket_path {
public:
  /// Throws a 400 if it is malformed.
  explicit bucket_path(std::string_view text);

  [[nodiscard]] std::string_view text() const noexcept { return text_; }
  /// Names of aggregations, keys of buckets in their quotes, and the property. Never empty.
  [[nodiscard]] std::span<const std::string_view> steps() const noexcept { return steps_; }

  /// Where the steps from `first` on lead in `bucket`: NaN for a gap that is to be skipped, and
  /// nothing if they lead nowhere. Throws a 400 if they lead to anything but one number.
  [[nodiscard]] std::optional<double> value_in(const finished_bucket& bucket, gap_policy gaps,
                                               std::size_t first = 0) const;

private:
  std::string_view text_;
  std::vector<std::string_view> steps_;
};

/// Whether a step names a bucket by its key.
[[nodiscard]] bool is_bucket_key(std::string_view step) noexcept;

/// Both are null if there is none.
[[nodiscard]] const finished* result_named(std::span<const finished> results,
                                           std::string_view name) noexcept;
[[nodiscard]] const finished_bucket* bucket_keyed(const finished& result,
                                                  std::string_view quoted_key) noexcept;

}  // namespace troupe::aggregate
