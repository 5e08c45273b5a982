#include "actors/shard/replica_feed.hpp"

#include <algorithm>

#include "actors/runtime/log.hpp"
#include "actors/shard/file_stream.hpp"
#include "actors/shard/read_leases.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr auto first_pause = 5ms;
constexpr auto longest_pause = 100ms;
constexpr auto pause_after_failure = 500ms;
/// How long writes wait for a replica that is linked but is not following, or not answering.
constexpr auto follow_patience = 2s;
constexpr auto stream_patience = 30s;

bool is_about_link(const error& cause) {
  return cause.is(errors::not_linked) || cause.is(errors::link_lost);
}

/// The replica's metadata is behind, or it is closing, or the link is busy.
bool is_passing(const error& cause) {
  return cause.is(errors::shard_unavailable) || cause.is(errors::unanswered) ||
         cause.is(errors::rejected);
}

}  // namespace

replica_feed::replica_feed(const copy_context& context, log_tail& tail, const shard_copy& copy,
                           listener events)
    : context_(context),
      tail_(tail),
      to_{copy.node, context.placement().primary_term, copy.assignment},
      events_(std::move(events)),
      not_in_sync_before_(context.node.leases.granted_until()),
      is_in_sync_(copy.state == copy_state::in_sync),
      stuck_since_(context.now()) {}

void replica_feed::follow() {
  is_pausing_ = false;
  message_builder<schema::FollowRequest> request;
  to_.write(context_, request->initFeed());
  request->setPrimaryNode(context_.state->own_id());
  tail_.position.save_terms(request->initTerms(static_cast<unsigned>(tail_.position.terms.size())));
  request->setMaxSeqNo(tail_.position.max_seq_no);
  request->setKeptAfter(std::max(tail_.shard->store().kept_after_seq_no(), tail_.damaged_up_to));
  context_.ask_copy(to_.node, std::move(request),
                    while_alive(this, [this](outcome<wire<schema::FollowResponse>> answer) {
                      answer.ok() ? take_position(*answer.value()) : break_off(answer.failure());
                    }));
}

void replica_feed::follow_state() {
  // A stream with nothing to send would never learn that its replica has restarted.
  const tenure current = context_.state->tenure_of(*context_.index, to_.node);
  if (std::exchange(stated_tenure_, current) != current && log_ && current != tenure_)
    break_off({errors::link_lost, "the replica has restarted"});
}

void replica_feed::pump() {
  if (!log_)
    return;
  log_->pump();
  if (!goal_ && log_->is_closing_in())
    goal_ = tail_.position.max_seq_no;
  if (is_reporting_start_ || !goal_ || synced_seq_no_ < *goal_)
    return;
  const shard_copy& copy = *context_.placement().copy_on(to_.node);
  if (copy.serves_during(tenure_))
    return;
  is_reporting_start_ = true;
  if (!is_in_sync_ && context_.now() < not_in_sync_before_)
    return report_again_after(not_in_sync_before_ - context_.now());
  is_in_sync_ = true;
  context_.report(copy_report::kind::started, copy, tenure_, {},
                  while_alive(this, [this](const outcome<done>& /*the state shows*/) {
                    report_again_after(longest_pause);
                  }));
}

void replica_feed::check_patience() {
  if (!is_awaited() || !context_.node.peers.is_linked(to_.node))
    return;  // Who is at fault for a lost link is for the allocator to say.
  if (log_ && log_->silence() >= stream_patience)
    report_failed("it stopped answering the primary");
  else if (!log_ && context_.now() - stuck_since_ >= follow_patience)
    report_failed("writes waited too long for it to follow the primary");
}

std::int64_t replica_feed::sent_seq_no() const noexcept {
  return log_ ? log_->sent_seq_no() : log_retention::nothing;
}

std::int64_t replica_feed::needs_log_after() const noexcept {
  if (log_)
    return synced_seq_no_;
  return is_pausing_ ? log_retention::nothing : -1;
}

void replica_feed::take_position(schema::FollowResponse::Reader answer) {
  if (answer.getNeedsFiles())
    return send_files();
  has_new_files_ = false;
  pause_ = {};
  tenure_ = {answer.getRun(), answer.getOpening()};
  synced_seq_no_ = answer.getMaxSeqNo();
  const auto on_progress = [this](std::int64_t seq_no, std::uint64_t round) {
    synced_seq_no_ = std::max(synced_seq_no_, seq_no);
    confirmed_round_ = std::max(confirmed_round_, round);
    events_.on_progress();
  };
  log_ = std::make_shared<log_stream>(
      context_, tail_, to_, synced_seq_no_,
      log_stream::listener{on_progress, [this](const error& cause) { break_off(cause); }});
  events_.on_progress();
}

void replica_feed::send_files() {
  // Its files are removed first, so it must be out of the in-sync set by then.
  if (is_in_sync_ || std::exchange(has_new_files_, false))
    return break_off({errors::internal, "the primary's log cannot bring it up to date"});
  files_ = std::make_shared<file_stream>(context_, to_, [this](const outcome<done>& sent) {
    if (!sent.ok())
      return break_off(sent.failure());
    files_.reset();
    has_new_files_ = true;
    follow();
  });
  files_->start(tail_.shard);
}

void replica_feed::report_again_after(std::chrono::nanoseconds delay) {
  context_.after(delay, while_alive(this, [this] {
                   is_reporting_start_ = false;
                   pump();
                 }));
}

void replica_feed::report_failed(const std::string& why) {
  if (std::exchange(is_reporting_failure_, true))
    return;
  log_warning(fmt::format("the copy of shard {} on node [{}] has failed: {}", context_.name(),
                          to_.node, why));
  context_.report(
      copy_report::kind::failed, *context_.placement().copy_on(to_.node), {}, why,
      while_alive(this, [this](const outcome<done>&) { is_reporting_failure_ = false; }));
}

void replica_feed::break_off(const error& cause) {
  if (log_ || is_about_link(cause))
    stuck_since_ = context_.now();
  log_.reset();
  files_.reset();
  goal_.reset();
  is_pausing_ = true;
  if (cause.is(errors::deposed))
    return events_.on_deposed();
  pause_ = std::clamp(pause_ * 2, first_pause, longest_pause);
  if (!is_about_link(cause) && !is_passing(cause)) {
    report_failed(cause.reason());
    pause_ = pause_after_failure;
  }
  context_.after(pause_, while_alive(this, [this] { follow(); }));
  events_.on_progress();
}

}  // namespace troupe
