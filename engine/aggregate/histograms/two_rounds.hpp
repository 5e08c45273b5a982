#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/values.hpp"

// Histograms whose buckets depend on the data take two rounds. In the first, each shard remembers
// its documents and summarizes their values. The coordinator then chooses the *edges* at which the
// buckets start, and in the second round the shards count by those. So no bucket is ever split or
// joined, and counts and sub-aggregations are exact.
namespace troupe::aggregate {

/// Some values that lie close together.
struct value_cluster {
  [[nodiscard]] static value_cluster read(partial_reader& in);
  void write(partial_writer& out) const;

  void add(double value) noexcept { add({value, value, value, 1}); }
  void add(const value_cluster& other) noexcept {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    // Neither term can overflow, as a sum of the values could.
    const double share = other.weight / (weight + other.weight);
    mean = std::clamp(mean * (1 - share) + other.mean * share, min, max);
    weight += other.weight;
  }

  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  double mean = 0;
  /// The number of values.
  double weight = 0;
};

class two_round_collector : public bucket_collector {
public:
  void begin_segment(std::size_t index) final;
  void end_segment() final {}
  void collect(const doc_rows& rows) final;
  void describe(partial_writer& out) final;
  void write(bucket_id owner, partial_writer& out) final;
  void refine(bucket_id owner, partial_reader& demand, partial_writer& out) final;

protected:
  /// With `measures`, it reports the values in each bucket as a cluster.
  two_round_collector(const value_request& request, const aggregation& node,
                      std::span<const value_family> accepted, shard_scope& shard, bool measures);

  virtual void summarize(const doc_rows& rows, const row_values<double>& values) = 0;
  /// Empty if the owner has no values. Called once.
  [[nodiscard]] virtual std::span<const value_cluster> summary(bucket_id owner) = 0;

private:
  struct held_run {
    std::uint32_t segment;
    doc_range docs;
  };

  struct held_documents {
    counted_vector<held_run> runs;
    counted_vector<float> scores;
  };

  void replay(const held_documents& held, std::span<const double> edges);
  void count(const doc_rows& rows, std::span<const double> edges);

  value_reader values_;
  bool measures_;
  std::uint32_t open_segment_ = 0;
  bucket_array<held_documents> documents_;
  /// Of the owner that is being refined.
  bucket_id first_bucket_ = 0;
  counted_vector<value_cluster> measured_;
};

class two_round_merger : public merger {
public:
  void begin(partial_reader& in) final;
  void add(bucket_id owner, partial_reader& in) final;
  void seek_proof(std::span<const bucket_id> owners, demands& out) final;

protected:
  struct counted_bucket {
    double edge = 0;
    std::int64_t doc_count = 0;
    value_cluster values{};
  };

  two_round_merger(const value_request& request, merge_scope& scope);

  /// Takes all shards' clusters, of which there are some, in ascending order, and may change them.
  /// The edges ascend, and there is at least one. The first bucket also takes any lesser value.
  [[nodiscard]] virtual counted_vector<double> choose_edges(
      bucket_id owner, counted_vector<value_cluster>& clusters) = 0;

  [[nodiscard]] std::span<const counted_bucket> buckets_of(bucket_id owner) const;
  /// Gives `shown` the count and sub-aggregations of one of those buckets.
  void fill(finished_bucket& shown, const counted_bucket& bucket);

  merge_scope& scope_;
  merged_kind kind_;

private:
  struct source {
    std::uint32_t shard;
    bucket_id owner_on_shard;
  };

  struct owner_state {
    counted_vector<value_cluster> clusters;
    counted_vector<source> sources;
    bucket_id first_bucket = 0;
    bucket_id bucket_count = 0;
  };

  void plan(bucket_id owner, demands& out);

  bucket_array<owner_state> owners_;
  counted_vector<counted_bucket> buckets_;
};

}  // namespace troupe::aggregate
