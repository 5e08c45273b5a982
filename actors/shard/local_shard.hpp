#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "engine/index/store/shard_store.hpp"

namespace troupe {

/// An open shard of this node, as readers and gets see it. Any thread may call.
class local_shard {
public:
  explicit local_shard(shard_store store) : store_(std::move(store)) {}

  /// `store().snapshot()` is what a search reads.
  [[nodiscard]] shard_store& store() noexcept { return store_; }

  /// Call before each search. True if the shard skipped a refresh because nobody searched it: then
  /// call `store().refresh`, and take the snapshot once that completes.
  [[nodiscard]] bool begin_search() noexcept {
    if (!searched_.load(std::memory_order_relaxed))
      searched_.store(true, std::memory_order_relaxed);
    return store_.visible_seq_no() < skipped_seq_no_;
  }

  /// For the shard's actor: whether a search began since it last asked.
  [[nodiscard]] bool take_searched() noexcept { return searched_.exchange(false); }
  /// For the shard's actor: leaves a refresh that is due to the next search.
  void skip_refresh() noexcept { skip_refresh(store_.max_seq_no()); }
  /// The same, if searches do not see this write by then.
  void skip_refresh(std::int64_t seq_no) noexcept {
    skipped_seq_no_ = std::max(skipped_seq_no_.load(), std::min(seq_no, store_.max_seq_no()));
  }

private:
  shard_store store_;
  std::atomic<bool> searched_{false};
  std::atomic<std::int64_t> skipped_seq_no_{-1};
};

}  // namespace troupe
