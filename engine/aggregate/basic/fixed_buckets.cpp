#include "engine/aggregate/basic/fixed_buckets.hpp"

#include <algorithm>
#include <limits>

#include "engine/base/error.hpp"

namespace troupe::aggregate {
namespace {

void require_bucket_numbers(std::uint64_t owners, std::uint32_t slots) {
  if (owners * slots >= merger::empty_owner)
    throw error{errors::illegal_argument,
                "Trying to create too many buckets: [{}] in each of [{}] parent buckets", slots,
                owners};
}

class single_bucket_merger final : public slot_merger {
public:
  explicit single_bucket_merger(merge_scope& scope) : slot_merger(scope, 1) {}

  double number(bucket_id owner, std::string_view /*property*/) override {
    return static_cast<double>(count_in(owner, 0));
  }

private:
  finished finish(bucket_id owner) override {
    finished made{.listed = finished::listing::inlined};
    made.buckets.push_back(finish_slot(owner, 0));
    return made;
  }
};

}  // namespace

void slot_collector::require_room(std::uint64_t end) const {
  require_bucket_numbers(end, slots_);
}

void slot_collector::write(bucket_id owner, partial_writer& out) {
  require_room(std::uint64_t{owner} + 1);
  shard_.pace->step();
  // An empty bucket that is shown has sub-aggregations too, such as terms without documents.
  for (std::uint32_t slot = 0; slot < slots_; ++slot) {
    if (shows_empty_ || counts_.of(bucket_of(owner, slot)) > 0) {
      out.integer(slot);
      write_bucket(bucket_of(owner, slot), out);
    }
  }
  out.integer(slots_);
}

bucket_id slot_merger::bucket_of(bucket_id owner, std::uint32_t slot) const noexcept {
  return static_cast<bucket_id>(
      std::min<std::uint64_t>(std::uint64_t{owner} * slots_ + slot, empty_owner));
}

void slot_merger::add(bucket_id owner, partial_reader& in) {
  require_bucket_numbers(std::uint64_t{owner} + 1, slots_);
  for (std::int64_t slot = in.integer(); slot != slots_; slot = in.integer()) {
    const std::int64_t count = in.integer();
    partial_reader::expect(slot >= 0 && slot < slots_ && count >= 0 &&
                           count <= std::numeric_limits<std::uint32_t>::max());
    const bucket_id bucket = bucket_of(owner, static_cast<std::uint32_t>(slot));
    counts_[bucket] += count;
    in.bucket(bucket);
  }
}

void slot_merger::seek_proof(std::span<const bucket_id> owners, demands& out) {
  if (children.empty())
    return;
  counted_vector<bucket_id> shown{search->memory};
  for (const bucket_id owner : owners)
    for (std::uint32_t slot = 0; slot < slots_; ++slot)
      if (const bucket_id bucket = bucket_of(owner, slot);
          bucket != empty_owner && (shows_empty_ || counts_.of(bucket) > 0))
        shown.push_back(bucket);
  seek_proof_in(shown, out);
}

finished_bucket slot_merger::finish_slot(bucket_id owner, std::uint32_t slot) {
  return {.doc_count = count_in(owner, slot), .children = results_in(bucket_of(owner, slot))};
}

std::unique_ptr<merger> single_bucket_aggregation::make_merger(merge_scope& scope) const {
  return std::make_unique<single_bucket_merger>(scope);
}

}  // namespace troupe::aggregate
