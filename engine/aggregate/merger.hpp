#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/aggregate/finished.hpp"
#include "engine/aggregate/memory.hpp"
#include "engine/aggregate/partial.hpp"

namespace troupe::aggregate {

/// What the mergers of one search share. It outlives them.
struct merge_scope {
  /// Counts buckets of the reply against `search.max_buckets`. Call before making them.
  void count_buckets(std::uint64_t more);

  memory_account& memory;
  /// In milliseconds since 1970.
  std::int64_t now;
  std::uint32_t shard_count;
  std::uint64_t max_buckets;
  bool total_as_integer = false;
  std::uint64_t buckets = 0;
};

/// Takes the questions of one round of refinement.
class demands {
public:
  virtual ~demands() = default;

  /// Where to write what `collector::refine` is to read for this owner of `asking`.
  [[nodiscard]] virtual partial_writer& ask(const merger& asking, std::uint32_t shard,
                                            bucket_id owner_on_shard, bucket_id owner) = 0;
  /// False for a shard that has failed or run out of time, and so can prove nothing.
  [[nodiscard]] virtual bool can_ask(std::uint32_t shard) const = 0;
};

/// One aggregation's work on the coordinator. The order in which shards answer changes no count,
/// key or order. Use from one thread at a time.
class merger {
public:
  /// Has no documents. Nothing is ever added to it, so read it by `bucket_array::of`.
  static constexpr bucket_id empty_owner = ~bucket_id{0};

  merger() = default;
  merger(const merger&) = delete;
  merger& operator=(const merger&) = delete;
  virtual ~merger() = default;

  /// Reads what `collector::describe` wrote. Throws a 400 if indices disagree beyond repair.
  virtual void begin(partial_reader& /*in*/) {}
  /// Reads what `collector::write` or `refine` wrote. It may be called several times for one owner
  /// and shard, where the parent has joined buckets.
  virtual void add(bucket_id owner, partial_reader& in) = 0;

  /// Once all shards have answered, and again after each round in which anything was demanded: asks
  /// for what these owners still lack, or else passes the call on for the buckets that will be
  /// shown.
  virtual void seek_proof(std::span<const bucket_id> /*owners*/, demands& /*out*/) {}

  /// A metric's number, or `doc_count` of a single bucket, for an order or a path. NaN if none.
  [[nodiscard]] virtual double number(bucket_id owner, std::string_view property);
  /// For a single bucket: its number, which its children know it by.
  [[nodiscard]] virtual bucket_id only_bucket(bucket_id owner) { return owner; }
  /// `finish`, named, after the pipelines that work on its buckets.
  [[nodiscard]] finished result(bucket_id owner);

  // Set after construction and before any other call.
  const aggregation* node = nullptr;
  merge_scope* search = nullptr;
  std::vector<std::unique_ptr<merger>> children;

protected:
  /// Also called for `empty_owner`, and with no `begin` before it if there was no shard.
  [[nodiscard]] virtual finished finish(bucket_id owner) = 0;

  /// The results of the sub-aggregations of one of this merger's buckets, or of `empty_owner`.
  [[nodiscard]] std::vector<finished> results_in(bucket_id bucket);
  void seek_proof_in(std::span<const bucket_id> buckets, demands& out);
};

/// The merger of `node` with those of all below it.
[[nodiscard]] std::unique_ptr<merger> make_mergers(const aggregation& node, merge_scope& scope);

/// Adds `partial` and all below it. `owners` has the merged number of each of its owners.
void add_partial(merger& target, schema::Partial::Reader partial, std::uint32_t shard,
                 std::span<const bucket_id> owners);

}  // namespace troupe::aggregate
