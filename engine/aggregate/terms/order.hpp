#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/aggregate/aggregation.hpp"

namespace troupe::aggregate {

/// A bucket that is to be put in order.
struct ranked_bucket {
  /// What the sub-aggregations know it by. May be `merger::empty_owner`.
  bucket_id bucket = 0;
  std::int64_t doc_count = 0;
};

/// The `order` option. Ties go to the lesser key. Borrows the request.
class bucket_order {
public:
  enum class basis : std::uint8_t { key, count, path };

  struct criterion {
    basis by = basis::key;
    bool ascending = true;
    std::string_view path{};
  };

  /// Takes the places of two buckets, and tells whether the first has the lesser key.
  using key_comparison = absl::FunctionRef<bool(std::uint32_t, std::uint32_t)>;

  [[nodiscard]] static bucket_order by_key() { return bucket_order{{}}; }
  /// The greatest first.
  [[nodiscard]] static bucket_order by_count() { return bucket_order{{{basis::count, false}}}; }
  [[nodiscard]] static bucket_order read(const json_value& option);

  /// Throws a 400 unless every path leads from `ordered` to a number.
  void check(const aggregation& ordered) const;

  [[nodiscard]] const criterion& first() const noexcept { return criteria_.front(); }
  /// Of the key, which is always the last criterion.
  [[nodiscard]] bool keys_ascend() const noexcept { return criteria_.back().ascending; }
  [[nodiscard]] bool has_paths() const noexcept;
  /// Whether a path begins at this sub-aggregation.
  [[nodiscard]] bool uses(const aggregation& child) const;

  /// The places in `buckets` of the `most` first, in order. `children` are the mergers of the
  /// sub-aggregations, of which only those that it `uses` need be there.
  [[nodiscard]] std::vector<std::uint32_t> rank(
      std::span<const ranked_bucket> buckets, std::size_t most, key_comparison key_is_less,
      std::span<const std::unique_ptr<merger>> children) const;

private:
  explicit bucket_order(std::vector<criterion> criteria);

  std::vector<criterion> criteria_;
};

}  // namespace troupe::aggregate
