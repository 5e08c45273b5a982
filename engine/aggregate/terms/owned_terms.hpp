#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/aggregate/memory.hpp"

namespace troupe::aggregate {

/// Numbers pairs of an owner and a key from 0, in the order in which they first come.
class owned_terms {
public:
  explicit owned_terms(memory_account& account);

  [[nodiscard]] bucket_id add(bucket_id owner, std::string_view key);
  [[nodiscard]] std::optional<bucket_id> find(bucket_id owner, std::string_view key) const;
  void clear();

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  /// Valid until the next `add`.
  [[nodiscard]] std::string_view key(bucket_id term) const noexcept {
    return {bytes_.data() + entries_[term].offset, entries_[term].size};
  }
  [[nodiscard]] std::vector<bucket_id> terms_of(bucket_id owner) const;

private:
  static constexpr bucket_id none = ~bucket_id{0};

  struct entry {
    std::size_t offset;
    std::uint32_t size;
    bucket_id owner;
    /// The owner's term before this one.
    bucket_id previous;
  };
  struct slot {
    std::uint32_t hash = 0;
    bucket_id term = none;
  };

  /// The slot that holds the pair, or else the free one where it belongs.
  [[nodiscard]] std::size_t probe(std::uint32_t hash, bucket_id owner, std::string_view key) const;
  void grow();

  counted_vector<entry> entries_;
  counted_vector<char> bytes_;
  counted_vector<slot> slots_;
  bucket_array<bucket_id> latest_;
};

}  // namespace troupe::aggregate
