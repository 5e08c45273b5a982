#include <array>

#include "engine/aggregate/basic/fixed_buckets.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/aggregate/request.hpp"
#include "engine/base/error.hpp"
#include "engine/search/searcher.hpp"

namespace troupe::aggregate {
namespace {

/// Ignores the search's matches, and runs a search of its own after them.
class global_collector final : public slot_collector {
public:
  global_collector(shard_scope& shard, bool scored) : slot_collector(shard), scored_(scored) {}

  void begin_segment(std::size_t index) override {
    if (has_begun_)
      slot_collector::begin_segment(index);
  }
  void end_segment() override {
    if (has_begun_)
      slot_collector::end_segment();
  }
  void collect(const doc_rows& rows) override {
    if (has_begun_)
      put(rows);
  }
  void collect_run(doc_range docs, bucket_id owner) override {
    if (has_begun_)
      put_run(docs, owner);
  }

  void collect_beyond_matches() override {
    has_begun_ = true;
    const std::array<collector*, 1> targets{this};
    collect_matches(shard_.matches.related(shard_.everything), targets, scored_, shard_);
  }

private:
  bool scored_;
  bool has_begun_ = false;
};

class global_aggregation final : public single_bucket_aggregation {
public:
  void check() const override {
    if (parent != nullptr)
      throw error{errors::illegal_argument,
                  "Aggregation [{}] cannot have a global sub-aggregation [{}]. Global aggregations "
                  "can only be defined as top level aggregations",
                  parent->name, name};
  }
  bool needs_every_shard() const noexcept override { return true; }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return std::make_unique<global_collector>(shard, tree_needs_scores(*this));
  }
};

}  // namespace

std::unique_ptr<aggregation> read_global(const definition& given) {
  if (!given.body.as_object().empty())
    given.refuse(*given.body.begin());
  return std::make_unique<global_aggregation>();
}

}  // namespace troupe::aggregate
