#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/index/store/log_entry.hpp"
#include "engine/index/store/log_position.hpp"
#include "engine/index/store/request_memory.hpp"
#include "engine/index/store/shard_contents.hpp"
#include "engine/index/store/tombstones.hpp"
#include "engine/index/store/write_batch.hpp"
#include "engine/storage/write_log.hpp"

namespace troupe {

/// Puts a shard's writes in order: checks versions, numbers them, buffers them and logs them. Any
/// thread may call, but calls that take its lock wait for a batch or for the disk: use a job.
class shard_writer {
public:
  /// Where the writes were divided: those after `seq_no` are logged from `log_generation` on.
  struct cut {
    std::int64_t seq_no;
    std::uint64_t log_generation;
  };

  shard_writer(shard_context& context, shard_contents& contents);

  /// Takes up from a commit. New writes will be logged from `log_generation` on.
  void restore(schema::CommitPoint::Reader commit, std::uint64_t log_generation);
  /// Buffers the writes of an entry from the shard's own log. They borrow from it and `fields`.
  void replay(const log_entry& entry, std::vector<buffered_write> writes,
              const std::shared_ptr<const mapping>& fields);
  /// The same for the next entry of the primary's log, which it also logs.
  void append(const log_entry& entry, std::vector<buffered_write> writes,
              const std::shared_ptr<const mapping>& fields);

  /// Orders what remains of a parsed batch. Stops before an operation that needs a mapping update,
  /// and returns the source that it would write. Also stops once updates have filled a buffer.
  /// What an earlier attempt of the request has applied gets its old results.
  [[nodiscard]] std::optional<std::string> order(write_batch& batch);
  /// Has the writes so far built into segments. Returns the number of the last.
  std::int64_t seal();
  /// Seals, and begins a new generation of the log.
  cut seal_and_roll();
  /// Seals, and refuses writes from now on.
  void close(const error& reason);
  /// Writes what a commit needs to know of the writes up to its sequence number.
  void save(schema::CommitPoint::Builder commit);
  [[nodiscard]] log_position position();

  /// These take no lock.
  void request_sync() { sync_.request(); }
  [[nodiscard]] std::int64_t max_seq_no() const noexcept { return logged_seq_no_; }
  [[nodiscard]] std::uint64_t log_size() const noexcept { return log_->size(); }
  /// Whether a buffer has filled up since `end_burst`.
  [[nodiscard]] bool in_burst() const noexcept { return in_burst_; }
  void end_burst() noexcept { in_burst_ = false; }

private:
  class batch_ordering;

  /// Runs `work` under the lock. If it throws, the buffer may hold writes that the log does not,
  /// and the shard fails.
  void change(std::unique_lock<std::mutex>& lock, absl::FunctionRef<void()> work);
  void check_open() const;
  void recall(write_batch& batch) const;
  void log_mapping(const message<schema::LogRecord>& record);
  void note_logged(const log_entry& entry);
  void buffer_entry(const log_entry& entry, std::vector<buffered_write> writes,
                    const std::shared_ptr<const mapping>& fields);
  write_buffer& open_buffer();
  const buffered_write& buffer(buffered_write write, std::int64_t time_millis);
  void settle(std::size_t unused_bytes);
  void seal_buffer();
  void expire_tombstones(std::int64_t now_millis);

  shard_context& context_;
  shard_contents& contents_;
  coalesced_job sync_;
  coalesced_job seal_for_budget_;
  std::mutex mutex_;
  std::unique_ptr<write_log> log_;
  /// The owner of the last mapping in the log's current generation.
  std::shared_ptr<const void> logged_mapping_;
  /// The mapping that writes were last ordered with, and its record.
  std::shared_ptr<const mapping> ordering_fields_;
  message<schema::LogRecord> ordering_record_;
  /// Null until there is a write for it.
  std::shared_ptr<write_buffer> buffer_;
  tombstones tombstones_;
  request_memory requests_;
  log_position position_;
  std::int64_t last_seq_no_ = -1;
  std::optional<error> closed_;
  std::atomic<std::int64_t> logged_seq_no_{-1};
  std::atomic<bool> in_burst_{false};
};

}  // namespace troupe
