#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "actors/shard/log_stream.hpp"

namespace troupe {

class file_stream;

/// A primary's dealings with one assignment of one replica. It finds where the replica stands,
/// sends it files if it must and then the log, and begins again whenever that breaks off.
class replica_feed : public std::enable_shared_from_this<replica_feed> {
public:
  struct listener {
    std::function<void()> on_progress;
    /// The replica knows of a later term.
    std::function<void()> on_deposed;
  };

  replica_feed(const copy_context& context, log_tail& tail, const shard_copy& copy,
               listener events);

  void follow();
  /// Call when the context has a new state.
  void follow_state();
  /// Sends what is new, and reports the replica started once it has caught up.
  void pump();
  /// For when writes have waited long: reports the replica failed if it is what holds them up.
  void check_patience();

  [[nodiscard]] const feed_address& address() const noexcept { return to_; }
  /// Whether the metadata has the replica in sync, or may come to. It then stays so.
  [[nodiscard]] bool is_in_sync() const noexcept { return is_in_sync_; }
  /// Whether no write may be acknowledged without it.
  [[nodiscard]] bool is_awaited() const noexcept { return is_in_sync_ || goal_.has_value(); }
  [[nodiscard]] std::int64_t synced_seq_no() const noexcept { return synced_seq_no_; }
  [[nodiscard]] std::uint64_t confirmed_round() const noexcept { return confirmed_round_; }
  [[nodiscard]] bool is_streaming() const noexcept { return log_ != nullptr; }
  /// The last write that it no longer needs from memory, and from the log on disk.
  [[nodiscard]] std::int64_t sent_seq_no() const noexcept;
  [[nodiscard]] std::int64_t needs_log_after() const noexcept;

private:
  void take_position(schema::FollowResponse::Reader answer);
  void send_files();
  void report_again_after(std::chrono::nanoseconds delay);
  void report_failed(const std::string& why);
  void break_off(const error& cause);

  const copy_context& context_;
  log_tail& tail_;
  feed_address to_;
  listener events_;
  /// Leases that were granted before the replica was known do not wait for it. It may be promoted
  /// only when they have ended.
  copy_context::time_point not_in_sync_before_;
  bool is_in_sync_;

  std::shared_ptr<file_stream> files_;
  std::shared_ptr<log_stream> log_;
  bool is_pausing_ = false;
  bool has_new_files_ = false;
  std::chrono::milliseconds pause_{};
  /// Since when the replica could be reached but has not been streamed to.
  copy_context::time_point stuck_since_;

  /// The replica's, as it has told it and as the metadata last did.
  tenure tenure_;
  tenure stated_tenure_;
  std::int64_t synced_seq_no_ = -1;
  std::uint64_t confirmed_round_ = 0;
  /// Set once writes wait for it: the last write that was acknowledged without it, at most.
  std::optional<std::int64_t> goal_;
  bool is_reporting_start_ = false;
  bool is_reporting_failure_ = false;
};

}  // namespace troupe
