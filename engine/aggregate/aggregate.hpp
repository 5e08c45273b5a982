#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/base/message.hpp"
#include "schema/aggregate.capnp.h"

// A search's `aggs` section: read once, collected on each shard, and merged.
namespace troupe {
class json_value;
class mapping;
class searcher;
class view;
struct document_reference;
struct page_source;
struct query;
struct query_context;
}  // namespace troupe

namespace troupe::aggregate {

class aggregation;
struct definition;
struct request;

/// The memory that all the aggregations on a node may hold at once. Any thread may call.
class memory_pool {
public:
  explicit memory_pool(std::size_t limit) noexcept : limit_(limit) {}

  /// False, with nothing taken, if too little is left.
  [[nodiscard]] bool try_take(std::size_t bytes) noexcept;
  void give_back(std::size_t bytes) noexcept { used_.fetch_sub(bytes, std::memory_order_relaxed); }
  void set_limit(std::size_t bytes) noexcept { limit_.store(bytes, std::memory_order_relaxed); }

  [[nodiscard]] std::size_t used() const noexcept { return used_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::size_t limit() const noexcept {
    return limit_.load(std::memory_order_relaxed);
  }

private:
  std::atomic<std::size_t> limit_;
  std::atomic<std::size_t> used_ = 0;
};

/// Reads `top_hits`, which belongs to a higher layer.
using top_hits_reader = absl::FunctionRef<std::unique_ptr<aggregation>(const definition&)>;

/// The result borrows `section`. Null if that names no aggregation. Adds the documents that its
/// queries look up to `references`. Throws a 400.
[[nodiscard]] std::shared_ptr<const request> parse_aggregations(
    const json_value& section, std::vector<document_reference>& references,
    top_hits_reader read_top_hits);

/// Whether a shard without a match can change the answer.
[[nodiscard]] bool needs_every_shard(const request& wanted) noexcept;

/// About how many microseconds a shard may take, besides finding the matches.
[[nodiscard]] std::uint64_t estimated_cost(const request& wanted, const searcher& matches,
                                           const view& documents);

/// As in `shard_scope`. All of it outlives the `shard_aggregator`.
struct shard_inputs {
  const mapping& fields;
  const view& documents;
  const query_context& context;
  const searcher& matches;
  const query& everything;
  const page_source& pages;
  memory_pool& memory;
  std::uint32_t shard_count;
  std::uint64_t max_buckets;
  /// Whether `matches` has a `min_score` or a `terminate_after`.
  bool is_limited = false;
};

/// One search's aggregations on one shard. Keep it for `refine` unless the answer `isComplete`.
/// Borrows the request. Use from one thread at a time, and not at all once a call has thrown.
class shard_aggregator {
public:
  /// Throws a 400 if the request does not fit the index.
  shard_aggregator(const request& wanted, const shard_inputs& shard);
  ~shard_aggregator();

  /// Call once. If `should_stop` says true, it answers with what it has and returns false.
  bool collect(absl::FunctionRef<bool()> should_stop, schema::Aggregations::Builder out);
  /// False, with an empty answer, if `should_stop` said true. It then answers no more demands.
  bool refine(schema::Refinement::Reader wanted, absl::FunctionRef<bool()> should_stop,
              schema::Aggregations::Builder out);

private:
  struct parts;

  std::unique_ptr<parts> parts_;
};

struct merge_options {
  /// In milliseconds since 1970.
  std::int64_t now = 0;
  /// All slots are below this.
  std::uint32_t shard_count = 1;
  std::uint64_t max_buckets = 65535;
  bool total_as_integer = false;
};

struct shard_refinement {
  std::uint32_t slot;
  message<schema::Refinement> wanted;
};

/// Merges the shards' answers as they arrive, in any order. Borrows the request and the pool, and
/// copies what it needs of the answers. Use from one thread at a time. A call that throws fails the
/// search: a 400, a 429, or `errors::internal` for an answer that no shard could have given.
class aggregation_merger {
public:
  aggregation_merger(const request& wanted, memory_pool& memory, merge_options options);
  aggregation_merger(aggregation_merger&& other) noexcept;
  aggregation_merger& operator=(aggregation_merger&& other) noexcept;
  ~aggregation_merger();

  /// `slot` is the shard's place in the search. A second answer for a slot is ignored.
  void add(std::uint32_t slot, schema::Aggregations::Reader answer);

  /// Once no answer is awaited: what to ask which shards next. Empty when it can `finish`.
  [[nodiscard]] std::vector<shard_refinement> next_round();
  /// Takes the answer to the slot's question of this round.
  void add_refined(std::uint32_t slot, schema::Aggregations::Reader answer);
  /// The shard has failed or run out of time, and is asked no more. `next_round` assumes the same
  /// of one that left its question unanswered.
  void give_up(std::uint32_t slot);

  /// The value of the reply's `aggregations`.
  [[nodiscard]] std::string finish(bool typed_keys);

private:
  class parts;

  std::unique_ptr<parts> parts_;
};

}  // namespace troupe::aggregate
