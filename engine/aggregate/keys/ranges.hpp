#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/aggregate/aggregation.hpp"
#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/finished.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/aggregate/values.hpp"

// What `range`, `date_range`, `ip_range` and `geo_distance` share. The ends of all ranges cut the
// values into *slots*, so a value is placed once however the ranges overlap.
namespace troupe::aggregate {

/// One element of `ranges`. A bound that is left open is null.
struct written_range {
  std::optional<std::string_view> key{};
  const json_value* from = nullptr;
  const json_value* to = nullptr;
  const json_value* mask = nullptr;
};

/// A range as the reply shows it.
struct shown_range {
  /// Its place in the request.
  std::size_t place = 0;
  std::string key{};
  /// The members that give its bounds, as JSON text.
  std::string bounds{};
};

class ranges_aggregation : public aggregation {
public:
  ranges_aggregation() noexcept : aggregation(shape::buckets) {}

  [[nodiscard]] std::unique_ptr<merger> make_merger(merge_scope& scope) const final;
  /// In the order of the reply. `kind` is of no use if no shard has answered.
  [[nodiscard]] virtual std::vector<shown_range> show(const value_kind& kind,
                                                      std::int64_t now) const = 0;

  value_request values;
  std::vector<written_range> ranges;
  bool is_keyed = false;

protected:
  /// Reads an option that all types have, or refuses it.
  void read_option(const definition& given, const json_value& option);
  /// Call after the last option.
  void require_options(const definition& given) const;
};

/// The slots from `first` up to `end`. A value's slot is the number of cuts that are not above it.
struct slot_span {
  std::uint32_t first;
  std::uint32_t end;
};

class ranges_collector : public bucket_collector {
public:
  void begin_segment(std::size_t index) override;
  void collect(const doc_rows& rows) final;
  void collect_run(doc_range docs, bucket_id owner) final;
  void describe(partial_writer& out) final;
  void write(bucket_id owner, partial_writer& out) final;

protected:
  ranges_collector(const ranges_aggregation& node, std::span<const value_family> accepted,
                   shard_scope& shard);

  /// Call once, on construction, with the ranges in the request's order.
  void set_ranges(std::span<const slot_span> spans, std::size_t cut_count);
  /// Those of one row need not ascend.
  [[nodiscard]] virtual row_values<std::uint32_t> slots(const doc_rows& rows) = 0;
  /// The slot of all keys within these bounds, if they are known to share one.
  [[nodiscard]] virtual std::optional<std::uint32_t> common_slot(value_bounds /*keys*/) {
    return std::nullopt;
  }
  /// The slots of `values` among ascending `cuts`. Valid until the next call.
  template <class Value>
  [[nodiscard]] std::span<std::uint32_t> place(std::span<const Value> values,
                                               std::span<const Value> cuts);

  value_reader reader_;

private:
  [[nodiscard]] std::span<const std::uint32_t> ranges_in(std::size_t slot) const noexcept {
    return {slot_ranges_.data() + slot_starts_[slot], slot_ranges_.data() + slot_starts_[slot + 1]};
  }
  void tally(std::span<const std::uint32_t> found, bucket_id owner);

  std::size_t range_count_;
  counted_vector<std::size_t> slot_starts_;
  counted_vector<std::uint32_t> slot_ranges_;
  counted_vector<std::uint32_t> slots_;
  /// For each range, the last row that it took, counted over all batches from 1.
  counted_vector<std::uint64_t> last_rows_;
  std::uint64_t rows_before_ = 1;
};

}  // namespace troupe::aggregate
