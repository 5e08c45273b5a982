#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <vector>

#include "actors/shard/replica_feed.hpp"

namespace troupe {

/// A copy for as long as it leads one term. It feeds the other copies its log, and acknowledges a
/// write once each that is in sync has it. Dropping it fails the writes in hand, to be retried.
class primary_role : public std::enable_shared_from_this<primary_role> {
public:
  /// `position` is that of `shard`, which takes no other writes. `on_deposed` must not drop the
  /// role before it returns.
  primary_role(copy_context& context, std::shared_ptr<local_shard> shard, log_position position,
               std::function<void()> on_deposed);
  primary_role(const primary_role&) = delete;
  primary_role& operator=(const primary_role&) = delete;
  ~primary_role();

  [[nodiscard]] std::int64_t term() const noexcept { return term_; }

  /// Call at first, and whenever the context has a new state in which the term still holds.
  void follow_state();
  void write(const wire<schema::WriteRequest>& request, const reply<write_answer>& out);
  void on_logged(log_entry entry);
  /// The store has failed: tells the writes in hand why. Drop the role next.
  void fail_for(const error& cause);
  /// The store is closing: refuses new writes, and lets those in hand end.
  void wind_down() noexcept { is_closing_ = true; }

private:
  using time_point = copy_context::time_point;

  /// A write that the store has answered.
  struct waiting_write {
    wire<schema::WriteResponse> response;
    reply<write_answer> out;
    schema::RefreshPolicy refresh;
    std::uint64_t round;
    time_point since;
  };

  enum class handover : std::uint8_t { none, draining, reported, resting };

  void fail_all(const error& answer) const;
  void report_started();
  void match_feeds();
  void take_response(const wire<schema::WriteRequest>& request,
                     wire<schema::WriteResponse> response);
  /// Does all that has become possible.
  void advance();
  void move_checkpoints(std::int64_t synced_by_all);
  void acknowledge(const waiting_write& write);
  void watch_waiting();
  void hand_over();
  void report_handover();

  copy_context& context_;
  std::int64_t term_;
  std::function<void()> on_deposed_;
  log_tail tail_;
  /// In the order of the placement's copies.
  std::vector<std::shared_ptr<replica_feed>> feeds_;
  bool is_started_ = false;
  bool is_reported_ = false;
  bool is_closing_ = false;

  /// By request id. The memory for request bodies bounds both.
  std::map<std::uint64_t, reply<write_answer>> in_store_;
  std::list<waiting_write> waiting_;
  bool is_watching_ = false;
  /// Until then a copy that is no longer written to may still answer gets.
  time_point hold_until_;
  bool is_holding_ = false;

  handover handover_ = handover::none;
  std::uint64_t handovers_ = 0;
};

}  // namespace troupe
