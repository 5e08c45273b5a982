#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "engine/aggregate/collector.hpp"

namespace troupe::aggregate {
namespace {

/// Adds one to the count of each of `buckets`, which are below `end`.
void count_rows(std::span<const bucket_id> buckets, bucket_id end, std::uint32_t* counts) noexcept {
  // With few buckets, each addition would wait for the one before it. So they take turns in lanes.
  constexpr std::size_t lanes = 4;
  constexpr std::size_t few_buckets = 64;
  std::size_t row = 0;
  if (end <= few_buckets && buckets.size() >= lanes * few_buckets) {
    std::array<std::array<std::uint32_t, few_buckets>, lanes> tallies{};
    for (; row + lanes <= buckets.size(); row += lanes)
      for (std::size_t lane = 0; lane < lanes; ++lane)
        ++tallies[lane][buckets[row + lane]];
    for (const auto& tally : tallies)
      for (bucket_id bucket = 0; bucket < end; ++bucket)
        counts[bucket] += tally[bucket];
  }
  for (; row < buckets.size(); ++row)
    ++counts[buckets[row]];
}

}  // namespace

/// The documents that the children have not been given, in the order in which they were put.
class bucket_collector::held_rows {
public:
  explicit held_rows(shard_scope& shard)
      : shard_(shard), batches_(shard.memory), wanted_(shard.memory) {}

  void add(std::size_t segment, const doc_rows& rows) {
    batch& added = batches_.emplace_back(segment, rows.only_owner, shard_.memory);
    added.docs.assign(rows.docs.begin(), rows.docs.end());
    if (rows.owners != nullptr)
      added.buckets.assign(rows.owners, rows.owners + rows.size());
    if (rows.scores != nullptr)
      added.scores.assign(rows.scores, rows.scores + rows.size());
    bucket_end_ = std::max(bucket_end_, rows.owner_end);
  }

  void add(std::size_t segment, doc_range docs, bucket_id bucket) {
    batches_.emplace_back(segment, bucket, shard_.memory).run = docs;
    bucket_end_ = std::max(bucket_end_, bucket + 1);
  }

  void replay(std::span<const bucket_id> buckets, std::span<const std::unique_ptr<collector>> to) {
    targets_ = to;
    wanted_.assign(bucket_end_, 0);
    wanted_end_ = 0;
    for (const bucket_id bucket : buckets) {
      if (bucket < bucket_end_) {
        wanted_[bucket] = 1;
        wanted_end_ = std::max(wanted_end_, bucket + 1);
      }
    }
    if (wanted_end_ == 0)
      return;
    for (const batch& each : batches_) {
      shard_.pace->step();
      if (each.buckets.empty() && wanted_[each.only_bucket] == 0)
        continue;
      enter(each.segment);
      if (each.run.empty()) {
        pick(each);
        continue;
      }
      hand_over();
      for (const std::unique_ptr<collector>& target : targets_)
        target->collect_run(each.run, each.only_bucket);
    }
    leave();
  }

private:
  /// Either a run or a list of documents.
  struct batch {
    batch(std::size_t segment, bucket_id only_bucket, memory_account& memory)
        : segment(segment),
          only_bucket(only_bucket),
          docs(memory),
          buckets(memory),
          scores(memory) {}

    std::size_t segment;
    /// Unless there are `buckets`.
    bucket_id only_bucket;
    doc_range run{};
    counted_vector<doc_id> docs;
    counted_vector<bucket_id> buckets;
    counted_vector<float> scores;
  };

  void enter(std::size_t segment) {
    if (open_ == segment)
      return;
    leave();
    open_ = segment;
    for (const std::unique_ptr<collector>& target : targets_)
      target->begin_segment(segment);
  }

  void leave() {
    if (!open_)
      return;
    hand_over();
    open_.reset();
    for (const std::unique_ptr<collector>& target : targets_)
      target->end_segment();
  }

  /// Adds the wanted rows to those of earlier batches, so that rare winners still fill a batch.
  void pick(const batch& from) {
    if (picked_ > 0 && from.docs.front() < docs_[picked_ - 1])
      hand_over();
    has_scores_ = !from.scores.empty();
    for (std::size_t row = 0; row < from.docs.size();) {
      if (picked_ > max_rows * 3 / 4)
        hand_over();
      const std::size_t end = std::min(from.docs.size(), row + max_rows - picked_);
      std::size_t count = picked_;
      for (; row < end; ++row) {
        const bucket_id bucket = from.buckets.empty() ? from.only_bucket : from.buckets[row];
        docs_[count] = from.docs[row];
        buckets_[count] = bucket;
        if (has_scores_)
          scores_[count] = from.scores[row];
        count += wanted_[bucket];
      }
      picked_ = count;
    }
  }

  void hand_over() {
    if (picked_ == 0)
      return;
    const doc_rows rows{.docs = {docs_.data(), picked_},
                        .owners = buckets_.data(),
                        .owner_end = wanted_end_,
                        .scores = has_scores_ ? scores_.data() : nullptr};
    picked_ = 0;
    for (const std::unique_ptr<collector>& target : targets_)
      target->collect(rows);
  }

  shard_scope& shard_;
  std::deque<batch, counted_allocator<batch>> batches_;
  bucket_id bucket_end_ = 0;

  // Of the replay under way.
  std::span<const std::unique_ptr<collector>> targets_;
  counted_vector<std::uint8_t> wanted_;
  bucket_id wanted_end_ = 0;
  std::optional<std::size_t> open_;
  bool has_scores_ = false;
  std::size_t picked_ = 0;
  std::array<doc_id, max_rows> docs_;
  std::array<bucket_id, max_rows> buckets_;
  std::array<float, max_rows> scores_;
};

bucket_collector::bucket_collector(shard_scope& shard) : shard_(shard), counts_(shard.memory) {}

bucket_collector::~bucket_collector() = default;

void bucket_collector::begin_segment(std::size_t index) {
  segment_ = index;
  if (held_)
    return;
  are_children_open_ = true;
  for (const std::unique_ptr<collector>& child : children)
    child->begin_segment(index);
}

void bucket_collector::end_segment() {
  if (!are_children_open_)
    return;
  are_children_open_ = false;
  for (const std::unique_ptr<collector>& child : children)
    child->end_segment();
}

void bucket_collector::prepare_children(std::span<const bucket_id> buckets) {
  if (held_)
    held_->replay(buckets, children);
}

void bucket_collector::put(const doc_rows& rows) {
  if (rows.docs.empty())
    return;
  if (rows.owners == nullptr)
    counts_[rows.only_owner] += static_cast<std::uint32_t>(rows.size());
  else
    count_rows({rows.owners, rows.size()}, rows.owner_end, counts_.up_to(rows.owner_end));
  if (children.empty())
    return;
  // Buckets can multiply the rows of one batch at every level.
  shard_.pace->step();
  if (held_) {
    held_->add(segment_, rows);
    return;
  }
  for (const std::unique_ptr<collector>& child : children)
    child->collect(rows);
}

void bucket_collector::put_run(doc_range docs, bucket_id bucket) {
  if (docs.empty())
    return;
  counts_[bucket] += docs.size();
  if (children.empty())
    return;
  shard_.pace->step();
  if (held_) {
    held_->add(segment_, docs, bucket);
    return;
  }
  for (const std::unique_ptr<collector>& child : children)
    child->collect_run(docs, bucket);
}

void bucket_collector::flush(const doc_rows& rows) {
  const std::size_t count = std::exchange(queued_, 0);
  if (count == 0)
    return;
  bucket_id lowest = queued_buckets_[0];
  bucket_id highest = lowest;
  std::uint32_t moved = 0;
  for (std::size_t place = 0; place < count; ++place) {
    lowest = std::min(lowest, queued_buckets_[place]);
    highest = std::max(highest, queued_buckets_[place]);
    moved |= queued_rows_[place] ^ static_cast<std::uint32_t>(place);
  }
  doc_rows queued{.docs = {rows.docs.data(), count},
                  .owners = lowest == highest ? nullptr : queued_buckets_.data(),
                  .only_owner = lowest,
                  .owner_end = highest + 1,
                  .scores = rows.scores,
                  .is_consecutive = rows.is_consecutive};
  std::array<doc_id, max_rows> docs;
  std::array<float, max_rows> scores;
  if (moved != 0) {
    queued.docs = {docs.data(), count};
    queued.is_consecutive = false;
    for (std::size_t place = 0; place < count; ++place)
      docs[place] = rows.docs[queued_rows_[place]];
    if (rows.scores != nullptr) {
      queued.scores = scores.data();
      for (std::size_t place = 0; place < count; ++place)
        scores[place] = rows.scores[queued_rows_[place]];
    }
  }
  put(queued);
}

void bucket_collector::hold_children_back() {
  if (!held_)
    held_ = std::make_unique<held_rows>(shard_);
}

void bucket_collector::write_bucket(bucket_id bucket, partial_writer& out) const {
  out.integer(counts_.of(bucket));
  out.bucket(bucket);
}

}  // namespace troupe::aggregate
