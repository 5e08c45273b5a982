#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <absl/strings/match.h>

#include "engine/aggregate/metrics/field_metric.hpp"
#include "engine/base/error.hpp"

// The metrics that keep a `t_digest` or an `hdr_histogram` for each owner.
namespace troupe::aggregate {

template <class Sketch>
class distribution_collector final : public field_metric_collector {
public:
  distribution_collector(const field_metric& metric, const Sketch& blank, shard_scope& shard)
      : field_metric_collector(metric, numeric_families, shard), sketches_(shard.memory, blank) {}

  void collect(const doc_rows& rows) override {
    Sketch* sketches = sketches_.up_to(rows.owner_end);
    // About a million values may wait, among all owners.
    const auto batch = std::clamp<std::size_t>((1U << 20) / rows.owner_end, 1024, 32768);
    const auto add = [sketches, batch](bucket_id owner, auto values) {
      sketches[owner].add(values, batch);
    };
    for_each_owner(rows, values_.numbers(rows), add, add);
  }

  void write(bucket_id owner, partial_writer& out) override { sketches_[owner].write(out); }

private:
  bucket_array<Sketch> sketches_;
};

template <class Sketch>
class distribution_merger : public field_metric_merger {
public:
  distribution_merger(const field_metric& metric, const Sketch& blank, merge_scope& scope)
      : field_metric_merger(metric.values), blank_(blank), sketches_(scope.memory, blank) {}

  void add(bucket_id owner, partial_reader& in) override { sketches_[owner].add(in); }

protected:
  [[nodiscard]] Sketch& sketch_of(bucket_id owner) {
    return owner == empty_owner ? blank_ : sketches_[owner];
  }

private:
  Sketch blank_;
  bucket_array<Sketch> sketches_;
};

/// Checks the `execution_hint` of a t-digest, which changes nothing here.
inline void check_digest_hint(std::string_view hint) {
  if (!absl::EqualsIgnoreCase(std::string{hint}, "default") &&
      !absl::EqualsIgnoreCase(std::string{hint}, "high_accuracy")) {
    throw error{errors::illegal_argument,
                "Invalid execution_hint [{}], valid values are [default, high_accuracy]", hint};
  }
}

}  // namespace troupe::aggregate
