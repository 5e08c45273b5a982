#include "actors/jobs/write_forwarder.hpp"

#include <algorithm>
#include <utility>

#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"
#include "engine/index/store/shard_store.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

bool was_not_applied(const error& failure) {
  return failure.is(errors::not_primary) || failure.is(errors::shard_unavailable) ||
         failure.is(errors::not_linked);
}

bool may_have_been_applied(const error& failure) {
  return failure.is(errors::primary_lost) || failure.is(errors::link_lost) ||
         failure.is(errors::unanswered);
}

class forwarder : public std::enable_shared_from_this<forwarder> {
public:
  forwarder(const write_sender& sender, wire<schema::WriteRequest> request,
            std::chrono::nanoseconds timeout, callback<write_answer> next)
      : sender_(sender), request_(std::move(request)), timeout_(timeout), next_(std::move(next)) {}

  void send() {
    const state_ptr state = sender_.cluster.state();
    const std::string_view uuid = as_view(request_->getShard().getIndexUuid());
    const index_ptr index = state->find_by_uuid(uuid);
    if (!index)
      return give_up({errors::index_not_found, "the index was deleted"});
    if (index->closed)
      return give_up({errors::index_closed, "closed"});
    const shard_placement& placement = state->placement(uuid, request_->getShard().getNumber());
    if (const shard_copy* failed = hopeless_copy(placement))
      return give_up({errors::shard_unavailable, "shard [{}] has failed: {}",
                      request_->getShard().getNumber(), failed->failure});
    if (placement.primary.empty() || !sender_.peers.is_linked(placement.primary))
      return try_later({errors::not_linked, "the primary is not on a node that can be reached"});
    address_to(placement.primary_term);
    ask_from(sender_.self, sender_.peers.to<shard_actor>(placement.primary), caf::infinite,
             request_, [self = shared_from_this()](outcome<write_answer> answer) {
               self->take(std::move(answer));
             });
  }

private:
  /// A copy that has failed, if no other could take the writes.
  static const shard_copy* hopeless_copy(const shard_placement& placement) {
    const shard_copy* primary = placement.copy_on(placement.primary);
    if (primary == nullptr && placement.copies.size() == 1)
      primary = &placement.copies.front();
    return primary != nullptr && !primary->failure.empty() ? primary : nullptr;
  }

  void address_to(std::int64_t term) {
    if (request_->getPrimaryTerm() == term && request_->getIsRetry() == is_in_doubt_)
      return;
    message_builder<schema::WriteRequest> copy{byte_size(*request_) + 64};
    copy->setShard(request_->getShard());
    copy->setRequestId(request_->getRequestId());
    copy->setStamp(request_->getStamp());
    copy->setRefresh(request_->getRefresh());
    copy->setOperations(request_->getOperations());
    copy->setPrimaryTerm(term);
    copy->setIsRetry(is_in_doubt_);
    request_ = std::move(copy).finish();
  }

  void take(outcome<write_answer> answer) {
    if (answer.ok())
      return next_(std::move(answer));
    const error& failure = answer.failure();
    is_in_doubt_ = is_in_doubt_ || may_have_been_applied(failure);
    if (was_not_applied(failure) || (may_have_been_applied(failure) && request_->getStamp() != 0))
      try_later(failure);
    else
      give_up(failure);
  }

  /// Looks often at first, since a failover takes a moment, and seldom once it is an outage.
  void try_later(const error& cause) {
    const auto now = sender_.context.now();
    const std::chrono::nanoseconds waited = now - troubled_since_.value_or(now);
    troubled_since_ = now - waited;
    if (waited >= timeout_)
      return give_up(error{errors::unavailable_shards,
                           "primary shard is not active. Timeout: [{}ms]",
                           std::chrono::duration_cast<std::chrono::milliseconds>(timeout_).count()}
                         .caused_by(cause));
    const auto pause = std::clamp<std::chrono::nanoseconds>(waited / 16, 2ms, 250ms);
    run_after(sender_.self, std::min(pause, timeout_ - waited),
              [self = shared_from_this()] { self->send(); });
  }

  void give_up(error failure) {
    if (is_in_doubt_ && failure.status() < errors::internal.status)
      failure = error{errors::primary_lost, "the write may have been applied before it was refused"}
                    .caused_by(std::move(failure));
    next_(std::move(failure));
  }

  write_sender sender_;
  wire<schema::WriteRequest> request_;
  std::chrono::nanoseconds timeout_;
  callback<write_answer> next_;
  std::optional<std::chrono::steady_clock::time_point> troubled_since_;
  /// Whether an attempt may have been applied.
  bool is_in_doubt_ = false;
};

}  // namespace

void forward_write(const write_sender& sender, wire<schema::WriteRequest> request,
                   std::chrono::nanoseconds timeout, callback<write_answer> next) {
  std::make_shared<forwarder>(sender, std::move(request), timeout, std::move(next))->send();
}

}  // namespace troupe
