#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "engine/aggregate/aggregation.hpp"
#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/merger.hpp"

// What the aggregations share whose buckets the request fixes. Each owner has the same *slots*, and
// its buckets are numbered `owner * slots + slot`.
namespace troupe::aggregate {

class slot_collector : public bucket_collector {
public:
  void write(bucket_id owner, partial_writer& out) override;

protected:
  explicit slot_collector(shard_scope& shard, std::uint32_t slots = 1, bool shows_empty = true)
      : bucket_collector(shard), slots_(slots), shows_empty_(shows_empty) {}

  /// Throws unless all owners below `end` have numbers for their buckets.
  void require_room(std::uint64_t end) const;
  [[nodiscard]] bucket_id bucket_of(bucket_id owner, std::size_t slot) const noexcept {
    return owner * slots_ + static_cast<bucket_id>(slot);
  }

private:
  std::uint32_t slots_;
  bool shows_empty_;
};

class slot_merger : public merger {
public:
  void add(bucket_id owner, partial_reader& in) override;
  void seek_proof(std::span<const bucket_id> owners, demands& out) override;

protected:
  slot_merger(merge_scope& scope, std::uint32_t slots, bool shows_empty = true)
      : slots_(slots), shows_empty_(shows_empty), counts_(scope.memory) {}

  [[nodiscard]] std::int64_t count_in(bucket_id owner, std::uint32_t slot) const noexcept {
    return counts_.of(bucket_of(owner, slot));
  }
  /// With its count and its sub-aggregations.
  [[nodiscard]] finished_bucket finish_slot(bucket_id owner, std::uint32_t slot);

private:
  [[nodiscard]] bucket_id bucket_of(bucket_id owner, std::uint32_t slot) const noexcept;

  std::uint32_t slots_;
  bool shows_empty_;
  bucket_array<std::int64_t> counts_;
};

/// An aggregation with one bucket. Its collector is a `slot_collector` with one slot.
class single_bucket_aggregation : public aggregation {
public:
  single_bucket_aggregation() noexcept : aggregation(shape::one_bucket) {}

  [[nodiscard]] std::unique_ptr<merger> make_merger(merge_scope& scope) const override;
  [[nodiscard]] bool has_number(std::string_view property) const override {
    return property.empty() || property == "doc_count";
  }
};

}  // namespace troupe::aggregate
