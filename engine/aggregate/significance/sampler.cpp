#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>

#include "engine/aggregate/basic/fixed_buckets.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"

namespace troupe::aggregate {
namespace {

struct sampled_doc {
  /// Orders the better first.
  bool operator<(const sampled_doc& other) const noexcept {
    return std::tie(other.score, segment, doc) < std::tie(score, other.segment, other.doc);
  }

  float score;
  std::uint32_t segment;
  doc_id doc;
  bucket_id owner;
};

/// Keeps each owner's best documents in a heap. The children see those only once they are wanted.
class sampler_collector final : public slot_collector {
public:
  sampler_collector(std::size_t size, shard_scope& shard)
      : slot_collector(shard), size_(size), samples_(shard.memory, sample(shard.memory)) {}

  void begin_segment(std::size_t index) override { segment_ = static_cast<std::uint32_t>(index); }
  void end_segment() override {}

  void collect(const doc_rows& rows) override {
    sample* const samples = samples_.up_to(rows.owner_end);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const sampled_doc offered{rows.scores[row], segment_, rows.docs[row], rows.owner(row)};
      sample& best = samples[offered.owner];
      if (best.size() == size_) {
        if (best.front().score >= offered.score)
          continue;
        std::pop_heap(best.begin(), best.end());
        best.pop_back();
      }
      best.push_back(offered);
      counts_[offered.owner] = static_cast<std::uint32_t>(best.size());
      std::push_heap(best.begin(), best.end());
    }
  }

  void prepare_children(std::span<const bucket_id> buckets) override {
    sample docs(shard_.memory);
    for (const bucket_id bucket : buckets)
      docs.insert(docs.end(), samples_.of(bucket).begin(), samples_.of(bucket).end());
    std::ranges::sort(docs, {}, [](const sampled_doc& each) {
      return std::tuple{each.segment, each.doc, each.owner};
    });
    for (auto first = docs.begin(); first != docs.end();) {
      const auto end = std::ranges::upper_bound(docs, first->segment, {}, &sampled_doc::segment);
      replay({first, end});
      first = end;
    }
  }

private:
  using sample = counted_vector<sampled_doc>;

  /// `rest` is of one segment.
  void replay(std::span<const sampled_doc> rest) {
    for (const auto& child : children)
      child->begin_segment(rest.front().segment);
    std::array<doc_id, max_rows> docs;
    std::array<bucket_id, max_rows> owners;
    std::array<float, max_rows> scores;
    while (!rest.empty()) {
      shard_.pace->step();
      const std::size_t count = std::min(rest.size(), max_rows);
      doc_rows rows{.docs = {docs.data(), count}, .owners = owners.data(), .scores = scores.data()};
      for (std::size_t row = 0; row < count; ++row) {
        docs[row] = rest[row].doc;
        owners[row] = rest[row].owner;
        scores[row] = rest[row].score;
        rows.owner_end = std::max(rows.owner_end, owners[row] + 1);
      }
      for (const auto& child : children)
        child->collect(rows);
      rest = rest.subspan(count);
    }
    for (const auto& child : children)
      child->end_segment();
  }

  std::size_t size_;
  std::uint32_t segment_ = 0;
  bucket_array<sample> samples_;
};

class sampler_aggregation final : public single_bucket_aggregation {
public:
  explicit sampler_aggregation(const definition& given) {
    for (const json_value& option : given.body.as_object()) {
      if (option.key() != "shard_size")
        given.refuse(option);
      if (option.as_integer() < 1)
        throw error{errors::illegal_argument,
                    "[shard_size] must be greater than 0. Found [{}] in [{}]", option.text(),
                    given.name};
      size_ = static_cast<std::size_t>(option.as_integer());
    }
  }

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return std::make_unique<sampler_collector>(size_, shard);
  }
  [[nodiscard]] bool needs_scores() const noexcept override { return true; }
  [[nodiscard]] bool is_bulky() const noexcept override { return true; }

private:
  std::size_t size_ = 100;
};

}  // namespace

std::unique_ptr<aggregation> read_sampler(const definition& given) {
  return std::make_unique<sampler_aggregation>(given);
}

}  // namespace troupe::aggregate
