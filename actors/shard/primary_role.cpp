#include "actors/shard/primary_role.hpp"

#include <algorithm>
#include <limits>

#include "actors/shard/read_leases.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr auto report_pause = 200ms;
constexpr auto watch_interval = 500ms;
constexpr auto replica_patience = 2s;
/// After this long a write goes back to its sender, which may know of another primary.
constexpr auto write_patience = 45s;
/// A handover is safe without draining, but the old primary might then have writes to drop.
constexpr auto drain_patience = 200ms;
constexpr auto pause_between_handovers = 2s;

error given_up() {
  return {errors::primary_lost, "the primary gave up the write before every copy had it"};
}

}  // namespace

primary_role::primary_role(copy_context& context, std::shared_ptr<local_shard> shard,
                           log_position position, std::function<void()> on_deposed)
    : context_(context),
      term_(context.placement().primary_term),
      on_deposed_(std::move(on_deposed)),
      tail_{std::move(shard), std::move(position)},
      hold_until_(context.own_copy().state == copy_state::in_sync
                      ? context.node.leases.granted_until()
                      : time_point::min()) {}

primary_role::~primary_role() {
  fail_all(given_up());
}

void primary_role::fail_for(const error& cause) {
  // Where there is no other copy to try, the cause is the answer.
  fail_all(context_.state->origin().is_clustered ? given_up().caused_by(cause) : cause);
}

void primary_role::fail_all(const error& answer) const {
  for (const auto& [id, out] : in_store_)
    out.fail(answer);
  for (const waiting_write& write : waiting_)
    write.out.fail(answer);
}

void primary_role::follow_state() {
  is_started_ = is_started_ || context_.is_started();
  if (!is_started_) {
    if (!std::exchange(is_reported_, true))
      report_started();
    return;
  }
  match_feeds();
  for (const auto& feed : feeds_)
    feed->follow_state();
  advance();
}

void primary_role::write(const wire<schema::WriteRequest>& request,
                         const reply<write_answer>& out) {
  if (!is_started_ || is_closing_ || request->getPrimaryTerm() != term_ ||
      handover_ == handover::draining || handover_ == handover::reported)
    throw error{errors::not_primary, "shard {} is not taking writes here", context_.name()};
  // A retry must come after all that the first attempt does, to find that in the log.
  if (!in_store_.emplace(request->getRequestId(), out).second)
    throw error{errors::primary_lost, "an earlier attempt of the write is still under way"};
  tail_.shard->store().write(
      request, in_context(context_.self,
                          while_alive(this, [this, request](wire<schema::WriteResponse> response) {
                            take_response(request, std::move(response));
                          })));
}

void primary_role::on_logged(log_entry entry) {
  if (entry.last_seq_no() <= tail_.position.max_seq_no)
    return;
  tail_.add(std::move(entry));
  advance();
}

void primary_role::report_started() {
  context_.report(copy_report::kind::started, context_.own_copy(), context_.own_tenure(), {},
                  while_alive(this, [this](const outcome<done>& reported) {
                    if (!reported.ok())
                      context_.after(report_pause, while_alive(this, [this] { report_started(); }));
                  }));
}

void primary_role::match_feeds() {
  auto ended = std::exchange(feeds_, {});
  for (const shard_copy& copy : context_.placement().copies) {
    if (copy.node == context_.state->own_id() || !copy.is_fed())
      continue;
    const auto known = std::ranges::find_if(ended, [&](const auto& feed) {
      return feed->address().node == copy.node && feed->address().assignment == copy.assignment;
    });
    if (known != ended.end()) {
      feeds_.push_back(std::move(*known));
      ended.erase(known);
      continue;
    }
    feeds_.push_back(std::make_shared<replica_feed>(
        context_, tail_, copy, replica_feed::listener{[this] { advance(); }, on_deposed_}));
    feeds_.back()->follow();
  }
  for (const auto& feed : ended)
    if (feed->is_in_sync())
      hold_until_ = std::max(hold_until_, context_.node.leases.granted_until(feed->address().node));
}

void primary_role::take_response(const wire<schema::WriteRequest>& request,
                                 wire<schema::WriteResponse> response) {
  const reply<write_answer> out = in_store_.extract(request->getRequestId()).mapped();
  // Its failures may be this copy's alone, and another copy may have what they deny.
  if (request->getStamp() != 0 && (is_closing_ || !tail_.shard->store().is_running()))
    return out.fail(given_up());
  // Results that changed nothing hold only if this copy still led when it gave them.
  const std::uint64_t round = response->getLoggedAny() ? 0 : ++tail_.round;
  waiting_.push_back({std::move(response), out, request->getRefresh(), round, context_.now()});
  advance();
}

void primary_role::advance() {
  std::int64_t sent_by_all = std::numeric_limits<std::int64_t>::max();
  std::int64_t synced_by_all = sent_by_all;
  std::uint64_t round = tail_.round;
  for (const auto& feed : feeds_) {
    if (!feed->is_awaited())
      continue;
    synced_by_all = std::min(synced_by_all, feed->synced_seq_no());
    round = std::min(round, feed->confirmed_round());
  }
  if (const time_point now = context_.now(); now >= hold_until_) {
    waiting_.remove_if([&](const waiting_write& write) {
      const bool is_due = write.response->getLastSeqNo() <= synced_by_all && write.round <= round;
      if (is_due)
        acknowledge(write);
      return is_due;
    });
  } else if (!std::exchange(is_holding_, true)) {
    context_.after(hold_until_ - now, while_alive(this, [this] {
                     is_holding_ = false;
                     advance();
                   }));
  }
  if (!context_.state->origin().is_clustered || !is_started_)
    return;
  move_checkpoints(synced_by_all);
  for (const auto& feed : feeds_) {
    feed->pump();
    sent_by_all = std::min(sent_by_all, feed->sent_seq_no());
  }
  tail_.trim(sent_by_all);
  watch_waiting();
  hand_over();
}

void primary_role::move_checkpoints(std::int64_t synced_by_all) {
  tail_.global_checkpoint =
      std::max(tail_.global_checkpoint, std::min(synced_by_all, tail_.position.max_seq_no));
  if (std::ranges::all_of(context_.placement().copies,
                          [](const shard_copy& copy) { return copy.state == copy_state::in_sync; }))
    context_.keep_after = std::max(context_.keep_after, tail_.global_checkpoint);
  log_retention retention{context_.keep_after};
  for (const auto& feed : feeds_)
    retention.needed_after = std::min(retention.needed_after, feed->needs_log_after());
  tail_.shard->store().set_checkpoint(tail_.global_checkpoint, retention);
}

void primary_role::acknowledge(const waiting_write& write) {
  const auto replicas = static_cast<std::uint32_t>(
      std::ranges::count_if(feeds_, [](const auto& feed) { return feed->is_awaited(); }));
  const write_answer answer{write.response, replicas + 1};
  if (replicas == 0 || write.refresh == schema::RefreshPolicy::NONE)
    return write.out.deliver(answer);
  // A replica that misses this is out of touch, and refreshes when it follows again.
  const auto unanswered = std::make_shared<std::uint32_t>(replicas);
  for (const auto& feed : feeds_) {
    if (!feed->is_awaited())
      continue;
    message_builder<schema::ShardCommand> command{128};
    context_.write_id(command->initShard());
    if (write.refresh == schema::RefreshPolicy::IMMEDIATE)
      command->setRefresh();
    else
      command->setExpose(write.response->getLastSeqNo());
    context_.ask_copy(feed->address().node, std::move(command),
                      [unanswered, answer, out = write.out](const outcome<done>& /*exposed*/) {
                        if (--*unanswered == 0)
                          out.deliver(answer);
                      });
  }
}

void primary_role::watch_waiting() {
  if (waiting_.empty() || std::exchange(is_watching_, true))
    return;
  context_.after(watch_interval, while_alive(this, [this] {
                   is_watching_ = false;
                   const time_point now = context_.now();
                   if (!waiting_.empty() && now - waiting_.front().since >= replica_patience)
                     for (const auto& feed : feeds_)
                       feed->check_patience();
                   for (; !waiting_.empty() && now - waiting_.front().since >= write_patience;
                        waiting_.pop_front())
                     waiting_.front().out.fail(given_up());
                   watch_waiting();
                 }));
}

void primary_role::hand_over() {
  const std::string& successor = context_.placement().successor;
  const bool is_possible = std::ranges::any_of(feeds_, [&](const auto& feed) {
    return feed->address().node == successor && feed->is_in_sync() && feed->is_streaming();
  });
  if (handover_ == handover::draining && !is_possible)
    handover_ = handover::none;
  if (handover_ == handover::none && is_possible) {
    handover_ = handover::draining;
    context_.after(drain_patience, while_alive(this, [this, number = ++handovers_] {
                     if (handover_ == handover::draining && number == handovers_)
                       report_handover();
                   }));
  }
  if (handover_ == handover::draining && in_store_.empty() && waiting_.empty())
    report_handover();
}

void primary_role::report_handover() {
  handover_ = handover::reported;
  const auto rest = [this, number = handovers_] {
    if (handover_ != handover::reported || number != handovers_)
      return;
    handover_ = handover::resting;
    context_.after(pause_between_handovers, while_alive(this, [this] {
                     handover_ = handover::none;
                     hand_over();
                   }));
  };
  // If it is committed, the next state ends this role. Writes do not wait long to find out.
  context_.after(drain_patience, while_alive(this, rest));
  const shard_placement& placement = context_.placement();
  context_.report(copy_report::kind::handed_over, *placement.copy_on(placement.successor), {}, {},
                  [](const outcome<done>& /*reported*/) {});
}

}  // namespace troupe
