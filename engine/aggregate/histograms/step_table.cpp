#include "engine/aggregate/histograms/step_table.hpp"

#include <algorithm>

namespace troupe::aggregate {

step_table::step_table(memory_account& account)
    : numbers_(decltype(numbers_)::allocator_type{account}),
      links_(counted_allocator<link>{account}),
      latest_(account, none) {}

bucket_id step_table::find(bucket_id owner, std::int64_t step) {
  const auto [found, is_new] = numbers_.try_emplace(key{owner, step}, size());
  if (is_new)
    links_.push_back({step, std::exchange(latest_[owner], found->second)});
  return found->second;
}

counted_vector<step_table::entry> step_table::buckets_of(bucket_id owner) const {
  counted_vector<entry> found(links_.get_allocator());
  for (bucket_id bucket = latest_.of(owner); bucket != none; bucket = links_[bucket].earlier)
    found.push_back({links_[bucket].step, bucket});
  std::sort(found.begin(), found.end(),
            [](const entry& left, const entry& right) { return left.step < right.step; });
  return found;
}

}  // namespace troupe::aggregate
