#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include "engine/aggregate/memory.hpp"

namespace troupe::aggregate {

/// Numbers the buckets of a histogram, each of which is one step of one owner.
class step_table {
public:
  struct entry {
    std::int64_t step;
    bucket_id bucket;
  };

  explicit step_table(memory_account& account);

  /// Adds the bucket if it is new.
  [[nodiscard]] bucket_id find(bucket_id owner, std::int64_t step);
  /// By ascending step.
  [[nodiscard]] counted_vector<entry> buckets_of(bucket_id owner) const;
  [[nodiscard]] bucket_id size() const noexcept { return static_cast<bucket_id>(links_.size()); }

private:
  static constexpr bucket_id none = ~bucket_id{0};

  using key = std::pair<bucket_id, std::int64_t>;

  struct link {
    std::int64_t step;
    /// The owner's bucket that was made before this one.
    bucket_id earlier;
  };

  absl::flat_hash_map<key, bucket_id, absl::Hash<key>, std::equal_to<>,
                      counted_allocator<std::pair<const key, bucket_id>>>
      numbers_;
  counted_vector<link> links_;
  bucket_array<bucket_id> latest_;
};

}  // namespace troupe::aggregate
