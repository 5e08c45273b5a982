#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>

#include "actors/shard/copy_context.hpp"

namespace troupe {

/// The end of a primary's log, and what goes to the replicas with it.
struct log_tail {
  struct sized_entry {
    log_entry entry;
    std::size_t bytes;
  };

  void add(log_entry entry);
  /// Lets go of the entries that every stream has sent, and of more if they take too much memory.
  void trim(std::int64_t sent_by_all);

  std::shared_ptr<local_shard> shard;
  log_position position;
  /// The newest entries, which spare a stream that keeps up from reading the disk.
  std::deque<sized_entry> recent{};
  std::size_t recent_bytes = 0;
  std::int64_t global_checkpoint = -1;
  /// The log on disk could not be read somewhere up to here.
  std::int64_t damaged_up_to = -1;
  /// Raised to have each replica confirm, by answering a request sent afterwards, that the primary
  /// still leads.
  std::uint64_t round = 0;
};

/// Sends a replica the log, in order and within a window, until anything fails.
class log_stream : public std::enable_shared_from_this<log_stream> {
public:
  struct listener {
    /// The replica has synced the writes up to `seq_no`, and answered a request of this round.
    std::function<void(std::int64_t seq_no, std::uint64_t round)> on_progress;
    std::function<void(const error&)> on_failure;
  };

  log_stream(const copy_context& context, log_tail& tail, feed_address to,
             std::int64_t after_seq_no, listener events);

  /// Sends whatever is new and fits the window.
  void pump();

  [[nodiscard]] std::int64_t sent_seq_no() const noexcept { return sent_seq_no_; }
  /// Whether writes should wait for it from now on: it is close behind, or would else never be.
  [[nodiscard]] bool is_closing_in() const noexcept;
  /// How long a request has been waiting without any answer coming.
  [[nodiscard]] std::chrono::nanoseconds silence() const;

private:
  using entries = std::deque<log_tail::sized_entry>;

  [[nodiscard]] bool has_room() const noexcept;
  [[nodiscard]] bool is_in_memory() const;
  [[nodiscard]] entries take_next();
  void read_log();
  void send(const entries& batch);
  void send_checkpoint_soon();

  const copy_context& context_;
  log_tail& tail_;
  feed_address to_;
  listener events_;

  std::int64_t sent_seq_no_;
  std::uint64_t sent_round_ = 0;
  std::shared_ptr<const void> sent_mapping_;
  std::pair<std::int64_t, std::int64_t> sent_checkpoints_{-1, -1};
  bool is_checkpoint_due_ = false;
  std::size_t requests_in_flight_ = 0;
  std::size_t bytes_in_flight_ = 0;
  copy_context::time_point last_heard_;

  /// Null between passes over the log on disk.
  std::shared_ptr<entry_reader> reader_;
  entries read_ahead_;
  bool is_reading_ = false;
  std::size_t passes_ = 0;
};

}  // namespace troupe
