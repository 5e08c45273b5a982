#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "engine/aggregate/aggregation.hpp"

namespace troupe::aggregate {

class memory_pool;

/// What the aggregations of one search hold on a shard or on the coordinator. Gives it all back to
/// the node's pool when it ends. Use from one thread at a time.
class memory_account {
public:
  explicit memory_account(memory_pool& pool) noexcept : pool_(pool) {}
  memory_account(const memory_account&) = delete;
  memory_account& operator=(const memory_account&) = delete;
  ~memory_account();

  /// Call before taking the memory. Throws `errors::circuit_breaking` if there is too little.
  void take(std::size_t bytes) {
    used_ += bytes;
    if (used_ > reserved_) [[unlikely]]
      reserve(bytes);
  }
  void give_back(std::size_t bytes) noexcept { used_ -= bytes; }

private:
  /// Undoes the taking of `last` bytes if it throws.
  void reserve(std::size_t last);

  memory_pool& pool_;
  std::size_t used_ = 0;
  std::size_t reserved_ = 0;
};

/// Lets any container count against an account, which must outlive it.
template <class T>
class counted_allocator {
public:
  using value_type = T;

  /// An account stands for its allocator.
  counted_allocator(memory_account& account) noexcept : account_(&account) {}
  template <class Other>
  counted_allocator(const counted_allocator<Other>& other) noexcept : account_(&other.account()) {}

  [[nodiscard]] T* allocate(std::size_t count) {
    account_->take(count * element_bytes());
    return std::allocator<T>{}.allocate(count);
  }
  void deallocate(T* memory, std::size_t count) noexcept {
    account_->give_back(count * element_bytes());
    std::allocator<T>{}.deallocate(memory, count);
  }
  [[nodiscard]] memory_account& account() const noexcept { return *account_; }
  bool operator==(const counted_allocator&) const = default;

private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a deque allocates pointers too.
  static constexpr std::size_t element_bytes() noexcept { return sizeof(T); }

  memory_account* account_;
};

template <class T>
using counted_vector = std::vector<T, counted_allocator<T>>;

/// A value for each bucket, which is `blank` until it is changed.
template <class T>
class bucket_array {
public:
  explicit bucket_array(memory_account& account, T blank = T{})
      : values_(counted_allocator<T>{account}), blank_(std::move(blank)) {}

  /// Makes room for the buckets below `end`, and returns the first.
  T* up_to(std::size_t end) {
    if (end > values_.size()) [[unlikely]]
      values_.resize(end, blank_);
    return values_.data();
  }
  T& operator[](bucket_id bucket) { return up_to(std::size_t{bucket} + 1)[bucket]; }
  [[nodiscard]] const T& of(bucket_id bucket) const noexcept {
    return bucket < values_.size() ? values_[bucket] : blank_;
  }

private:
  counted_vector<T> values_;
  T blank_;
};

}  // namespace troupe::aggregate
