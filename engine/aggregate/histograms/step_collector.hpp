#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/histograms/scale.hpp"
#include "engine/aggregate/histograms/step_table.hpp"
#include "engine/aggregate/values.hpp"

namespace troupe::aggregate {

/// Puts documents in the buckets of a scale. Documents whose blocks lie within one bucket are
/// counted without reading their values. Writes the number of an owner's buckets, then the step and
/// count of each.
class step_collector final : public bucket_collector {
public:
  /// With `shows_all`, every bucket that it makes will be in the reply.
  step_collector(shard_scope& shard, std::unique_ptr<value_reader> values,
                 std::unique_ptr<histogram_scale> scale, bool shows_all);

  void begin_segment(std::size_t index) override;
  void collect(const doc_rows& rows) override;
  void collect_run(doc_range docs, bucket_id owner) override;
  void describe(partial_writer& out) override;
  void write(bucket_id owner, partial_writer& out) override;

private:
  static constexpr bucket_id left_out = ~bucket_id{0};

  struct recent_bucket {
    std::int64_t step = 0;
    bucket_id owner = left_out;
    bucket_id bucket = left_out;
  };

  [[nodiscard]] std::optional<step_range> steps_in(doc_range docs);
  [[nodiscard]] bool has_long_buckets(step_range steps, std::size_t doc_count) const noexcept;
  void split_run(doc_range docs, const std::optional<step_range>& steps, bucket_id owner);
  void split_rows(const doc_rows& rows, const std::optional<step_range>& steps);
  void put_whole(const doc_rows& rows, std::int64_t step);
  void read_values(const doc_rows& rows);
  void read_ranges(const doc_rows& rows);
  [[nodiscard]] bucket_id bucket_of(bucket_id owner, std::int64_t step);
  [[nodiscard]] bucket_id look_up(bucket_id owner, std::int64_t step);
  void require_room(std::uint64_t buckets) const;

  std::unique_ptr<value_reader> values_;
  std::unique_ptr<histogram_scale> scale_;
  bool shows_all_;
  bool has_ranges_;
  int spare_bits_;
  step_table table_;
  counted_vector<std::int64_t> steps_;
  counted_vector<recent_bucket> recent_;
  std::array<bucket_id, max_rows> buckets_{};
};

}  // namespace troupe::aggregate
