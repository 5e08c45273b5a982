#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "actors/runtime/node_context.hpp"
#include "engine/phases/shard_search.hpp"

namespace troupe {

struct held_shard;

/// The owner and the slot.
using context_id = std::pair<std::uint64_t, std::uint32_t>;

/// What a reader keeps of one shard for one search. While a job has it, the reader may only set
/// `released`.
struct search_context {
  using time_point = std::chrono::steady_clock::time_point;

  /// Sole use of the search, for as long as it lasts. It counts towards `busy`.
  class turn {
  public:
    /// Throws a 429 if another page of the same scroll is being worked on.
    explicit turn(search_context& context);
    turn(const turn&) = delete;
    turn& operator=(const turn&) = delete;
    ~turn();

    shard_search* operator->() const noexcept { return context_.search.get(); }

  private:
    search_context& context_;
    std::unique_lock<std::mutex> scroll_lock_;
    time_point began_;
  };

  search_context(context_id id, const node_context& node) : id(std::move(id)), node(node) {}

  /// Throws a 400 if the search does not fit the shard's index.
  void begin(const parsed_search& wanted, searchable_shard shard,
             const message<schema::Target>& target);
  /// The same on the view of a point in time. A scroll goes on with its own search instead.
  void begin(const parsed_search& wanted, std::shared_ptr<held_shard> shard,
             const message<schema::Target>& target);

  [[nodiscard]] turn use() { return turn{*this}; }
  [[nodiscard]] bool should_stop(time_point deadline = time_point::max()) const {
    return released.load(std::memory_order_relaxed) ||
           (deadline != time_point::max() && node.now() >= deadline);
  }

  context_id id;
  const node_context& node;
  /// Pins the view. Null until the shard is ready.
  std::shared_ptr<shard_search> search;
  /// Keeps a scroll or a point in time from expiring.
  std::shared_ptr<held_shard> held;
  /// Tells a job to stop.
  std::atomic<bool> released = false;
  bool used_since_sweep = true;
  bool is_in_job = false;
  bool is_profiled = false;
  /// If it is profiled: how long it has been worked on since its last answer.
  std::chrono::nanoseconds busy{};
};

}  // namespace troupe
