#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/aggregate/memory.hpp"
#include "engine/aggregate/partial.hpp"
#include "engine/index/view.hpp"
#include "engine/search/pacer.hpp"

namespace troupe {
class mapping;
class searcher;
struct page_source;
struct query;
struct query_context;
}  // namespace troupe

namespace troupe::aggregate {

/// The shard that is being aggregated. All of it outlives the collectors.
struct shard_scope {
  const mapping& fields;
  const view& documents;
  const query_context& context;
  /// The search's query. `related` runs any other with the same statistics.
  const searcher& matches;
  /// What a `global` aggregation covers: all that an alias's filter and a slice let through.
  const query& everything;
  /// For `top_hits`.
  const page_source& pages;
  memory_account& memory;
  /// Step it in any loop that is not about one batch of rows. It is another in each phase.
  pacer* pace;
  /// Of the whole search. A lone shard's top buckets are the true ones.
  std::uint32_t shard_count;
  /// `search.max_buckets`.
  std::uint64_t max_buckets;
  /// Whether `matches` has a `min_score` or a `terminate_after`.
  bool is_limited = false;
};

inline constexpr std::size_t max_rows = 1024;

/// From 1 to `max_rows` documents of one segment, each with a bucket of the parent. No such pair
/// comes twice in a search. Documents never descend within a batch, and none is deleted.
struct doc_rows {
  [[nodiscard]] std::size_t size() const noexcept { return docs.size(); }
  [[nodiscard]] bucket_id owner(std::size_t row) const noexcept {
    return owners != nullptr ? owners[row] : only_owner;
  }

  std::span<const doc_id> docs;
  /// Null if all are `only_owner`.
  const bucket_id* owners = nullptr;
  bucket_id only_owner = 0;
  /// All owners are below this.
  bucket_id owner_end = 1;
  /// Null unless an aggregation at or below this one needs them.
  const float* scores = nullptr;
  /// Whether each document is the one after the row before's.
  bool is_consecutive = false;
};

/// One aggregation's work on one shard. Use from one thread at a time.
///
/// A parent may hold its children back, and give them the documents of some buckets only once it
/// knows that those are wanted. So segments can be visited again, also after `write`, for other
/// owners. For one owner, all documents come before `write`, in the order of the view.
class collector {
public:
  collector() = default;
  collector(const collector&) = delete;
  collector& operator=(const collector&) = delete;
  virtual ~collector() = default;

  /// `index` is the segment's place in the view.
  virtual void begin_segment(std::size_t index) = 0;
  virtual void collect(const doc_rows& rows) = 0;
  /// Any number of consecutive documents of one owner. Never called if scores are needed. Override
  /// it to use the bounds of zones and blocks; otherwise it calls `collect`.
  virtual void collect_run(doc_range docs, bucket_id owner);
  virtual void end_segment() {}
  /// At the top, after the search's matches: collects any other documents that it covers.
  virtual void collect_beyond_matches() {}

  /// Writes what holds for all owners, such as the field's type. Comes before each round of
  /// `write`.
  virtual void describe(partial_writer& /*out*/) {}
  /// Also called for an owner that got no document.
  virtual void write(bucket_id owner, partial_writer& out) = 0;
  /// Writes more of an owner, as its merger has demanded. `merger::add` reads that too.
  virtual void refine(bucket_id owner, partial_reader& demand, partial_writer& out);
  /// The buckets that were just named to the writer, whose sub-aggregations are written next.
  virtual void prepare_children(std::span<const bucket_id> /*buckets*/) {}

  /// In the order of `aggregation::children`. Set after construction and before any other call.
  std::vector<std::unique_ptr<collector>> children;
};

/// A collector that puts documents in buckets. It numbers those from 0, across all its owners.
class bucket_collector : public collector {
public:
  /// Both pass the call on to the children.
  void begin_segment(std::size_t index) override;
  void end_segment() override;
  /// If the children were held back, gives them the documents of these buckets now.
  void prepare_children(std::span<const bucket_id> buckets) override;

protected:
  explicit bucket_collector(shard_scope& shard);
  ~bucket_collector() override;

  /// Counts documents, whose `owners` are this collector's buckets, and gives them to the children.
  void put(const doc_rows& rows);
  void put_run(doc_range docs, bucket_id bucket);
  /// The same for the document of one of the `rows` being collected. Rows must not descend. Call
  /// `flush` before `collect` returns.
  void put_row(const doc_rows& rows, std::size_t row, bucket_id bucket) {
    if (queued_ == max_rows)
      flush(rows);
    queued_rows_[queued_] = static_cast<std::uint32_t>(row);
    queued_buckets_[queued_++] = bucket;
  }
  void flush(const doc_rows& rows);

  /// From now on, only remembers the documents that are put, until `prepare_children`.
  void hold_children_back();
  /// Writes the bucket's count of documents, and names it to the writer.
  void write_bucket(bucket_id bucket, partial_writer& out) const;

  shard_scope& shard_;
  /// A collector without children may add to these itself.
  bucket_array<std::uint32_t> counts_;

private:
  class held_rows;

  std::size_t queued_ = 0;
  std::array<std::uint32_t, max_rows> queued_rows_;
  std::array<bucket_id, max_rows> queued_buckets_;
  std::size_t segment_ = 0;
  bool are_children_open_ = false;
  std::unique_ptr<held_rows> held_;
};

/// The collector of `node` with those of all below it.
[[nodiscard]] std::unique_ptr<collector> make_collectors(const aggregation& node,
                                                         shard_scope& shard);

/// Gives `targets` the matches of `source` that are not hidden, as owner 0.
void collect_matches(const searcher& source, std::span<collector* const> targets, bool scored,
                     shard_scope& shard);

/// Writes `source` and all below it for these owners. False if something was left out.
bool write_partial(collector& source, std::span<const bucket_id> owners, shard_scope& shard,
                   schema::Partial::Builder out);

/// The same for what `demand` asks of the owners that it names.
bool write_refined(collector& source, schema::Partial::Reader demand, shard_scope& shard,
                   schema::Partial::Builder out);

}  // namespace troupe::aggregate
