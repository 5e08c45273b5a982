#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include "actors/shard/copy_context.hpp"
#include "actors/shard/shard_timers.hpp"

namespace troupe {

/// A copy's directory, and its store while that is open. What it is asked to do to them, it does
/// one thing after another. Use from the shard's actor, where its callbacks run too.
class kept_copy {
public:
  static constexpr std::int64_t all_writes = std::numeric_limits<std::int64_t>::max();

  struct listener {
    /// The store has logged an entry as the primary.
    std::function<void(log_entry)> on_logged;
    /// The store has stopped, and is no longer open.
    std::function<void(const error&)> on_failure;
  };

  kept_copy(copy_context& context, listener events);

  /// Null unless it is open.
  [[nodiscard]] const std::shared_ptr<local_shard>& shard() const noexcept { return shard_; }
  /// Throws `errors::shard_unavailable` unless it is open.
  [[nodiscard]] shard_store& store() const;

  /// Takes on the context's mapping and settings. `leading_term` is zero unless it orders writes.
  void configure(std::int64_t leading_term);
  /// Whether it is in the directory whenever it is open.
  void set_searchable(bool is_searchable);

  /// Does nothing if it is open. Makes an empty shard where there is none, if `may_create`.
  void open(std::int64_t last_seq_no, bool may_create, callback<done> next);
  void close(bool flush_first, callback<done> next);
  /// Tells which writes it has, open or not. Nothing if there is no shard.
  void locate(callback<std::optional<copy_position>> next);
  /// Runs `work` in a job. The directory's parent exists by then.
  void on_disk(std::function<void()> work, callback<done> next);

private:
  void enqueue(job task);
  void start_task();
  template <class T>
  [[nodiscard]] auto ending_task(callback<T> next);
  void open_store(std::int64_t last_seq_no, callback<done> next);
  [[nodiscard]] shard_environment environment(std::shared_ptr<std::atomic<bool>> change_noticed);
  /// Takes the store out of service, and returns it.
  std::shared_ptr<local_shard> withdraw();
  void fail(std::uint64_t opening, const error& cause);

  copy_context& context_;
  listener events_;
  index_ptr configured_index_;
  std::shared_ptr<const shard_config> config_;
  std::shared_ptr<local_shard> shard_;
  std::shared_ptr<shard_timers> timers_;
  /// Counts the stores that it has made, so that news of an earlier one is ignored.
  std::uint64_t openings_ = 0;
  bool is_searchable_ = false;
  std::deque<job> tasks_;
  bool is_busy_ = false;
};

}  // namespace troupe
