#include "actors/shard/shard_actor.hpp"

#include <algorithm>
#include <caf/actor_system.hpp>
#include <functional>

#include "actors/runtime/log.hpp"
#include "actors/shard/primary_role.hpp"
#include "actors/shard/replica_role.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using write_request = wire<schema::WriteRequest>;
using command = wire<schema::ShardCommand>;
using follow_request = wire<schema::FollowRequest>;
using follow_response = wire<schema::FollowResponse>;
using replicate_request = wire<schema::ReplicateRequest>;
using file_request = wire<schema::FileRequest>;

constexpr std::chrono::seconds first_retry_delay = 1s;
constexpr std::chrono::seconds longest_retry_delay = 1min;
constexpr auto own_report_pause = 500ms;

/// Gives a copy the role that the metadata says it has.
class shard_owner {
public:
  shard_owner(shard_actor::pointer self, shard_surroundings node, shard_address address)
      : context_{self, std::move(node), std::move(address)},
        copy_(context_, {[this](log_entry entry) {
                           if (primary_)
                             primary_->on_logged(std::move(entry));
                         },
                         [this](const error& cause) { fail(cause, true); }}) {}

  void write(const write_request& request, const reply<write_answer>& out) {
    if (!primary_)
      throw error{errors::not_primary, "shard {} has no primary here", context_.name()};
    primary_->write(request, out);
  }

  void obey(const command& order, const reply<done>& out) {
    shard_store& store = copy_.store();
    if (order->isExpose()) {
      copy_.shard()->skip_refresh(order->getExpose());
      return out.deliver({});
    }
    if (order->isRefresh())
      return store.refresh(with_outcome(out));
    if (order->isFlush())
      return store.flush(with_outcome(out));
    const auto merge = order->getForceMerge();
    store.force_merge({merge.getMaxSegments(), merge.getOnlyExpungeDeletes()},
                      [store, flush = merge.getFlush(), out](const error* failure) mutable {
                        if (failure == nullptr && flush)
                          store.flush(with_outcome(out));
                        else
                          with_outcome(out)(failure);
                      });
  }

  void follow(const follow_request& request, const reply<follow_response>& out) {
    check(request->getFeed());
    replica_ = std::make_shared<replica_role>(context_, copy_);
    replica_->follow(request, out);
  }

  void replicate(const replicate_request& request, const reply<done>& out) {
    replica_for(request->getFeed()).replicate(request, out);
  }

  void receive(const file_request& request, const reply<done>& out) {
    replica_for(request->getFeed()).receive(request, out);
  }

  void adopt(const follow_state& news, const reply<done>& out) {
    const bool is_first = !context_.state;
    context_.state = news.state;
    context_.index = news.state->find_by_uuid(context_.address.index_uuid);
    if (is_first)
      context_.begin_recovery(context_.placement().primary == news.state->own_id()
                                  ? recovery_record::source::existing_store
                                  : recovery_record::source::peer);
    take_role();
    out.deliver({});
  }

  void close(const close_shard& request, const reply<done>& out) {
    is_closing_ = true;
    replica_.reset();
    if (primary_)
      primary_->wind_down();
    copy_.close(request.flush_first, [this, out](outcome<done> closed) {
      primary_.reset();
      out(std::move(closed));
      context_.self->quit();
    });
  }

private:
  [[nodiscard]] bool should_lead() const {
    const shard_placement& placement = context_.placement();
    return placement.primary == context_.state->own_id() &&
           placement.granted == context_.own_tenure() && placement.primary_term > ended_term_ &&
           (context_.own_copy().state == copy_state::in_sync ||
            context_.own_copy().state == copy_state::recovering);
  }

  void take_role() {
    if (is_closing_)
      return;
    if (primary_ && (!should_lead() || primary_->term() != context_.placement().primary_term))
      primary_.reset();
    if (replica_ && !replica_->is_current())
      replica_.reset();
    copy_.configure(primary_ ? primary_->term() : 0);
    // A primary that is in sync only by having been placed first is searched as soon as it opens.
    copy_.set_searchable(primary_ || context_.is_started());
    if (context_.is_started() && copy_.shard() &&
        std::exchange(context_.recovery.reached, recovery_record::stage::done) !=
            recovery_record::stage::done) {
      context_.recovery.stop_millis = context_.node.context.wall_millis();
      context_.show_recovery();
    }
    if (primary_)
      primary_->follow_state();
    else if (should_lead() && !is_preparing_ &&
             resting_assignment_ != context_.own_copy().assignment)
      prepare_to_lead();
  }

  /// Opens the copy, and waits for the last of what an earlier primary sent.
  void prepare_to_lead() {
    is_preparing_ = true;
    const auto located = [this, term = context_.placement().primary_term](
                             outcome<std::optional<copy_position>> found) {
      is_preparing_ = false;
      if (!found.ok())
        return fail(found.failure(), found.failure().is(errors::io));
      if (!is_closing_ && should_lead() && term == context_.placement().primary_term &&
          copy_.shard()) {
        retry_delay_ = first_retry_delay;
        primary_ = std::make_shared<primary_role>(context_, copy_.shard(), found.value()->log,
                                                  [this, term] { step_down(term); });
      }
      take_role();
    };
    copy_.open(kept_copy::all_writes, context_.own_copy().state != copy_state::in_sync,
               [this, located](const outcome<done>& opened) {
                 opened.ok() ? copy_.locate(located) : located(opened.failure());
               });
  }

  void step_down(std::int64_t term) {
    ended_term_ = std::max(ended_term_, term);
    actor_door{context_.self}.post([this] { take_role(); });
  }

  /// A primary opens again and again, unless the files themselves are at fault. A replica opens
  /// when its primary asks it to follow.
  void fail(const error& cause, bool may_heal) {
    if (is_closing_)
      return;
    log_warning(fmt::format("shard {} has failed: {}", context_.name(), cause.reason()));
    context_.node.shards.fail(context_.address.index_uuid, context_.address.number, cause);
    // It may reopen without writes that its replicas have, and must not give their numbers again.
    if (context_.state->origin().is_clustered && should_lead())
      ended_term_ = context_.placement().primary_term;
    if (primary_)
      primary_->fail_for(cause);
    primary_.reset();
    replica_.reset();
    resting_assignment_ = context_.own_copy().assignment;
    if (may_heal)
      context_.after(std::exchange(retry_delay_, std::min(retry_delay_ * 2, longest_retry_delay)),
                     [this] {
                       resting_assignment_.reset();
                       take_role();
                     });
    report_failure(cause.reason(), context_.placement().primary_term, *resting_assignment_);
    take_role();
  }

  void report_failure(const std::string& why, std::int64_t term, std::uint64_t assignment) {
    if (is_closing_ || primary_ || term != context_.placement().primary_term ||
        assignment != context_.own_copy().assignment)
      return;
    context_.report(copy_report::kind::failed, context_.own_copy(), {}, why,
                    [=, this](const outcome<done>& reported) {
                      if (!reported.ok())
                        context_.after(own_report_pause,
                                       [=, this] { report_failure(why, term, assignment); });
                    });
  }

  void check(schema::Feed::Reader feed) const {
    const std::int64_t term = context_.placement().primary_term;
    if (feed.getPrimaryTerm() < term)
      throw error{errors::deposed, "shard {} is in term {}", context_.name(), term};
    if (is_closing_ || feed.getPrimaryTerm() > term ||
        feed.getAssignment() != context_.own_copy().assignment)
      throw error{errors::shard_unavailable, "shard {} is not ready to follow", context_.name()};
  }

  replica_role& replica_for(schema::Feed::Reader feed) {
    check(feed);
    if (!replica_)
      throw error{errors::shard_unavailable, "shard {} is not following", context_.name()};
    return *replica_;
  }

  copy_context context_;
  kept_copy copy_;
  /// At most one of them.
  std::shared_ptr<primary_role> primary_;
  std::shared_ptr<replica_role> replica_;
  bool is_preparing_ = false;
  bool is_closing_ = false;
  /// It does not lead this term or an earlier one, whatever its metadata says.
  std::int64_t ended_term_ = 0;
  /// The assignment in which it failed, until it may try again.
  std::optional<std::uint64_t> resting_assignment_;
  std::chrono::seconds retry_delay_ = first_retry_delay;
};

shard_actor::behavior_type own_shard(shard_actor::pointer self, shard_surroundings node,
                                     shard_address address) {
  prepare_actor(self);
  const auto owner = std::make_shared<shard_owner>(self, std::move(node), std::move(address));
  return {
      on_request<write_request, write_answer>(self, std::bind_front(&shard_owner::write, owner)),
      on_request<command, done>(self, std::bind_front(&shard_owner::obey, owner)),
      on_request<follow_request, follow_response>(self,
                                                  std::bind_front(&shard_owner::follow, owner)),
      on_request<replicate_request, done>(self, std::bind_front(&shard_owner::replicate, owner)),
      on_request<file_request, done>(self, std::bind_front(&shard_owner::receive, owner)),
      on_request<follow_state, done>(self, std::bind_front(&shard_owner::adopt, owner)),
      on_request<close_shard, done>(self, std::bind_front(&shard_owner::close, owner))};
}

}  // namespace

shard_actor spawn_shard(const shard_surroundings& node, shard_address address) {
  return node.context.system.spawn<caf::lazy_init>(own_shard, node, std::move(address));
}

}  // namespace troupe
