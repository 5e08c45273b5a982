#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/aggregate/aggregation.hpp"

// Results as the reply will show them, but still open to pipelines. `members` is JSON text: the
// members of an object, without its braces, as a `json_writer` makes them.
namespace troupe::aggregate {

struct finished;

struct finished_bucket {
  /// The key as text: its name among keyed buckets, and in the `keys` of `max_bucket`.
  std::string label{};
  /// Those before `doc_count`, such as `key` and `key_as_string`.
  std::string members{};
  std::int64_t doc_count = 0;
  /// The key, if it is a number. Milliseconds for a date.
  double position = std::numeric_limits<double>::quiet_NaN();
  std::vector<finished> children;
};

struct finished {
  enum class listing : std::uint8_t {
    /// A metric.
    none,
    /// The one bucket's members stand in the result itself.
    inlined,
    array,
    keyed,
  };

  /// What `typed_keys` puts before the name, such as `sterms`. Empty for the request's type.
  std::string_view type{};
  /// Those before `buckets`.
  std::string members{};
  listing listed = listing::none;
  std::vector<finished_bucket> buckets{};

  // `merger::result` sets the rest, or else the pipeline that made this.
  std::string_view name{};
  const json_value* meta = nullptr;
  /// Where a path finds a metric's numbers.
  merger* source = nullptr;
  bucket_id owner = 0;
  /// A pipeline's own numbers.
  std::vector<std::pair<std::string, double>> numbers{};
};

}  // namespace troupe::aggregate
