#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>

#include "engine/aggregate/finished.hpp"
#include "engine/aggregate/histograms/rounding.hpp"
#include "engine/aggregate/values.hpp"

namespace troupe::aggregate {

/// `hard_bounds` or `extended_bounds` as the request has them. An open end is null.
struct given_bounds {
  const json_value* min = nullptr;
  const json_value* max = nullptr;
};

struct histogram_bounds {
  given_bounds hard{};
  given_bounds extended{};
};

/// Both ends are included.
struct step_range {
  [[nodiscard]] bool holds(std::int64_t step) const noexcept { return min <= step && step <= max; }
  bool operator==(const step_range&) const = default;

  std::int64_t min = std::numeric_limits<std::int64_t>::min();
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
};

/// Where a histogram's buckets lie. A *step* is an integer that names a bucket and orders as its
/// key does, alike on all shards. Use from one thread at a time.
class histogram_scale {
public:
  virtual ~histogram_scale() = default;

  [[nodiscard]] virtual std::int64_t step_of(const value_kind& kind, std::int64_t key) = 0;
  /// The steps of the values of `rows`, which are kept in `room`.
  [[nodiscard]] virtual row_values<std::int64_t> steps_of(value_reader& values,
                                                          const doc_rows& rows,
                                                          counted_vector<std::int64_t>& room) = 0;
  [[nodiscard]] virtual std::int64_t next(std::int64_t step) const = 0;
  /// A bucket with only its key filled in.
  [[nodiscard]] virtual finished_bucket bucket_at(std::int64_t step,
                                                  const value_printer& printer) const = 0;

  /// The steps that the scale has at all.
  step_range possible;
  /// Those in which `hard_bounds` let a value be counted, and a range.
  step_range for_values;
  step_range for_ranges;
  /// The ends of `extended_bounds`.
  std::optional<std::int64_t> first_shown;
  std::optional<std::int64_t> last_shown;
  /// Neighbouring steps usually still differ when so many low bits are dropped.
  int spare_bits = 0;
};

// Both throw a 400 for bounds that cannot be read or that contradict each other.
[[nodiscard]] std::unique_ptr<histogram_scale> make_number_scale(double interval, double offset,
                                                                 const histogram_bounds& bounds);
[[nodiscard]] std::unique_ptr<histogram_scale> make_date_scale(const date_rounding& rounding,
                                                               const histogram_bounds& bounds,
                                                               const value_printer& printer,
                                                               std::int64_t now);

/// The bucket that starts at `time`, with only its key filled in.
[[nodiscard]] finished_bucket date_bucket(std::int64_t time, const value_printer& printer);

}  // namespace troupe::aggregate
