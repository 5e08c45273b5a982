#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/aggregate/aggregation.hpp"
#include "engine/aggregate/keys/composite_source.hpp"
#include "engine/aggregate/memory.hpp"

namespace troupe::aggregate {

/// Only single buckets stand above it, so it has one owner. A page is exact without a second round:
/// a key among the first of all shards is among the first of each.
class composite_aggregation final : public aggregation {
public:
  explicit composite_aggregation(const definition& given);

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override;
  [[nodiscard]] std::unique_ptr<merger> make_merger(merge_scope& scope) const override;
  void check() const override;

  std::vector<composite_source> sources;
  std::size_t size = 10;
  /// Null, or has a member for each source.
  const json_value* after = nullptr;

private:
  void read_sources(const definition& given, const json_value& list);
  void check_after() const;
};

/// The least keys that were offered, each with a bucket. No bucket's number is used twice.
class first_keys {
public:
  using stored_key = std::basic_string<char, std::char_traits<char>, counted_allocator<char>>;
  using key_map = std::map<stored_key, bucket_id, std::less<>,
                           counted_allocator<std::pair<const stored_key, bucket_id>>>;

  first_keys(std::size_t most, memory_account& memory)
      : most_(most), keys_(key_map::allocator_type{memory}) {}

  /// Nothing if the key comes too late.
  [[nodiscard]] std::optional<bucket_id> offer(std::string_view key) {
    const auto place = keys_.lower_bound(key);
    if (place != keys_.end() && std::string_view{place->first} == key)
      return place->second;
    if (place == keys_.end() && is_full())
      return std::nullopt;
    keys_.emplace_hint(place, stored_key{key, keys_.get_allocator()}, next_);
    if (keys_.size() > most_)
      keys_.erase(std::prev(keys_.end()));
    return next_++;
  }
  /// A bucket that is never shown.
  [[nodiscard]] bucket_id spare_bucket() noexcept { return next_++; }

  [[nodiscard]] bool is_full() const noexcept { return keys_.size() >= most_; }
  [[nodiscard]] const key_map& keys() const noexcept { return keys_; }

private:
  std::size_t most_;
  key_map keys_;
  bucket_id next_ = 0;
};

}  // namespace troupe::aggregate
