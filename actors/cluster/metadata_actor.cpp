#include "actors/cluster/metadata_actor.hpp"

#include <algorithm>
#include <caf/actor_system.hpp>
#include <set>

#include "actors/cluster/active_shards.hpp"
#include "actors/cluster/data_folder.hpp"
#include "actors/cluster/local_store.hpp"
#include "actors/cluster/membership.hpp"
#include "actors/cluster/metadata_editor.hpp"
#include "actors/cluster/metadata_rebuilder.hpp"
#include "actors/cluster/placement_writer.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/log.hpp"
#include "engine/phases/aggregation_memory.hpp"

namespace troupe {
namespace {

using change_request = wire<schema::MetadataChange>;
using change_answer = wire<schema::MetadataChanged>;
using wait_request = wire<schema::MetadataWait>;
using copy_request = wire<schema::MetadataCopyRequest>;
using copy_answer = wire<schema::MetadataCopy>;
using name_list = std::vector<std::string>;

/// How long a change waits for the other nodes to take it.
constexpr std::chrono::milliseconds spreading_patience{2000};
constexpr std::size_t max_waiting = 10'000;

change_answer describe_change(const name_list& meant, bool shards_started, bool is_applied) {
  message_builder<schema::MetadataChanged> answer;
  auto names = answer->initIndices(static_cast<unsigned>(meant.size()));
  for (unsigned i = 0; i < names.size(); ++i)
    names.set(i, meant[i]);
  answer->setShardsStarted(shards_started);
  answer->setIsApplied(is_applied);
  return std::move(answer).finish();
}

/// Wires the parts together, publishes what the keeper learns, and answers once it has spread.
class metadata_state {
public:
  metadata_state(metadata_actor::pointer self, metadata_surroundings node)
      : self_(self), node_(std::move(node)), waits_(self) {}

  void load(const load_metadata& request, const reply<done>& out) {
    host_ = request.host;
    node_.peers.subscribe(in_context(self_, [this](const link_event& event) {
      if (membership_)
        membership_->note(event);
    }));
    run_job(
        self_, node_.context.jobs, job_kind::sync,
        [&context = node_.context, name = node_.cluster_name, shared = node_.shared] {
          return open_data_folder(context, name, shared != nullptr);
        },
        or_fail(out, [this, out](const opened_folder& opened) { assemble(opened, out); }));
  }

  void change(const change_request& request, const reply<change_answer>& out) {
    check_may_wait();
    running(editor_).submit(request, or_fail(out, [this, request, out](const name_list& names) {
                              await_shards(request, names, out);
                            }));
  }

  void report(const report_copy& request, const reply<done>& out) {
    running(placements_).report(*request.news, out);
  }

  void await(await_state& request, const reply<bool>& out) {
    check_may_wait();
    waits_.add([this, condition = std::move(
                          request.condition)] { return condition(*node_.published.load()); },
               request.timeout, out);
  }

  void await_host(const wait_request& request, const reply<done>& out) {
    check_may_wait();
    waits_.add([this, revision = request->getRevision()] { return host_has(revision); },
               spreading_patience, [out](bool /*in_time*/) { out.deliver({}); });
  }

  void rebuild(const rebuild_metadata& request, const reply<metadata_rebuilt>& out) {
    running(rebuilder_)
        .rebuild(request.is_forced, or_fail(out, [this, out](const metadata_rebuilt& result) {
                   await_others([out, result] { out.deliver(result); });
                 }));
  }

  void give_copy(const copy_request& request, const reply<copy_answer>& out) {
    running(rebuilder_).give_copy(request, out);
  }

  void stop(const stop_metadata& /*request*/, const reply<done>& out) {
    check_is_not_stopping();
    is_stopping_ = true;
    if (!keeper_)
      return close_host(out);
    membership_->stop();
    keeper_->bar({errors::metadata_unavailable, "the node is stopping"});
    // The lease goes first, so that other nodes take over while the shards here are flushed.
    store().close(in_context(
        self_, [this, out](const outcome<done>& /*lapses anyway*/) { close_host(out); }));
  }

private:
  void check_is_not_stopping() const {
    if (is_stopping_)
      throw error(errors::unanswered, "the node is stopping");
  }

  void check_may_wait() const {
    if (waits_.size() >= max_waiting)
      throw error(errors::rejected, "{} requests already wait for the metadata", max_waiting);
  }

  template <class Part>
  Part& running(std::optional<Part>& part) const {
    check_is_not_stopping();
    if (!shown_)
      throw error(errors::metadata_unavailable, "the node has not started yet");
    return *part;
  }

  metadata_store& store() { return local_store_ ? *local_store_ : *node_.shared; }

  void assemble(const opened_folder& opened, const reply<done>& out) {
    check_is_not_stopping();
    const node_context& context = node_.context;
    keeper_origin origin{node_.cluster_name, opened.folder->contents(), opened.state, nullptr};
    if (node_.shared != nullptr)
      origin.copy = opened.folder;
    else
      local_store_ = make_local_store(context.jobs, opened.folder);
    member own = node_.self;
    own.id = opened.state->own_id();
    own.run = opened.state->origin().self.run;

    keeper_.emplace(self_, context, store(), std::move(origin), [this] { follow(); });
    editor_.emplace(self_, context, *keeper_);
    placements_.emplace(self_, context, *keeper_, [this] { finish_starting(); });
    rebuilder_.emplace(self_, *keeper_, node_.peers);
    membership_.emplace(self_, context, *keeper_, node_.peers,
                        membership_origin{std::move(own), opened.folder, opened.owner},
                        or_fail(out, [this, out](done /*settled*/) {
                          starting_ = out;
                          publish();
                          finish_starting();
                        }));
  }

  void follow() {
    membership_->review();
    publish();
    placements_->review();
    rebuilder_->review();
    waits_.review();
  }

  void publish() {
    if (is_stopping_ || !membership_->is_admitted() || shown_ == keeper_->state())
      return;
    shown_ = keeper_->state();
    const state_ptr state = membership_->own_view();
    aggregation_memory().set_limit(parse_memory(
        state->globals().settings.text(aggregation_memory_setting, default_aggregation_memory),
        aggregation_memory_setting));
    node_.published.store(state);
    const auto sent = unanswered_.insert(std::exchange(revision_, state->origin().revision));
    ask_from(self_, host_, caf::infinite, apply_state{state},
             [this, sent](const outcome<done>& applied) {
               if (!applied.ok())
                 log_error(fmt::format("the shards could not follow the metadata: {}",
                                       applied.failure().reason()));
               unanswered_.erase(sent);
               finish_starting();
               waits_.review();
             });
  }

  /// Whether the host has answered for a state with that revision, and for all before.
  [[nodiscard]] bool host_has(std::uint64_t revision) const {
    return (unanswered_.empty() ? revision_ : *unanswered_.begin()) >= revision;
  }

  void finish_starting() {
    if (!starting_)
      return;
    const bool is_ready = node_.shared != nullptr
                              ? host_has(1)
                              : host_has(revision_) && placements_->has_nothing_planned() &&
                                    !is_any_primary_opening(*shown_);
    if (is_ready)
      std::exchange(starting_, std::nullopt)->deliver({});
  }

  void await_shards(const change_request& request, const name_list& names,
                    const reply<change_answer>& out) {
    if (!request->isCreateIndex() && !request->isAutoCreateIndex() && !request->isOpenIndices())
      return await_hosts(request, names, true, out);
    const auto progress = [this, request, names] {
      return progress_of(*shown_, names, request->getActiveShards());
    };
    waits_.add([progress] { return progress() != shard_progress::starting; },
               std::chrono::milliseconds{request->getWaitMillis()},
               [this, request, names, progress, out](bool /*in_time*/) {
                 await_hosts(request, names, progress() == shard_progress::started, out);
               });
  }

  void await_hosts(const change_request& request, const name_list& names, bool shards_started,
                   const reply<change_answer>& out) {
    const auto patience =
        std::max(spreading_patience, std::chrono::milliseconds{request->getWaitMillis()});
    const auto await_own = [this, revision = revision_, patience, names, shards_started, out] {
      waits_.add([this, revision] { return host_has(revision); }, patience,
                 [names, shards_started, out](bool is_applied) {
                   out.deliver(describe_change(names, shards_started, is_applied));
                 });
    };
    // A replica gets the mapping that a write needs along with the write.
    request->isDynamicMapping() ? await_own() : await_others(await_own);
  }

  /// Goes on once each linked node has taken the state that is published now, or has had its time.
  void await_others(const std::function<void()>& next) {
    message_builder<schema::MetadataWait> builder;
    builder->setRevision(revision_);
    const wait_request request = std::move(builder).finish();
    const auto missing = std::make_shared<std::size_t>(0);
    for (const member_ptr& other : shown_->members()) {
      if (other->id == shown_->own_id() || !node_.peers.is_linked(other->id))
        continue;
      ++*missing;
      ask_from(self_, node_.peers.to<metadata_actor>(other->id), caf::infinite, request,
               [this, missing](const outcome<done>& /*answered or lost*/) {
                 if (--*missing == 0)
                   waits_.review();
               });
    }
    waits_.add([missing] { return *missing == 0; }, spreading_patience,
               [next](bool /*in_time*/) { next(); });
  }

  void close_host(const reply<done>& out) {
    const auto finish = [self = self_, out](outcome<done> closed) {
      out(std::move(closed));
      self->quit();
    };
    if (host_)
      ask_from(self_, host_, caf::infinite, close_all_shards{}, finish);
    else
      finish(done{});
  }

  metadata_actor::pointer self_;
  metadata_surroundings node_;
  shard_host_actor host_;
  wait_list waits_;
  std::optional<reply<done>> starting_;
  bool is_stopping_ = false;

  // These are made once the data folder has been read.
  std::shared_ptr<metadata_store> local_store_;
  std::optional<metadata_keeper> keeper_;
  std::optional<metadata_editor> editor_;
  std::optional<placement_writer> placements_;
  std::optional<metadata_rebuilder> rebuilder_;
  std::optional<membership> membership_;

  /// The keeper's state that was published last, and its revision.
  state_ptr shown_;
  std::uint64_t revision_ = 0;
  /// For each state that the host has not answered for, the revision of the one before it.
  std::multiset<std::uint64_t> unanswered_;
};

metadata_actor::behavior_type keep_metadata(metadata_actor::pointer self,
                                            const metadata_surroundings& node) {
  prepare_actor(self);
  const auto state = std::make_shared<metadata_state>(self, node);
  const auto to = [&](auto method) { return std::bind_front(method, state); };
  return {on_request<load_metadata, done>(self, to(&metadata_state::load)),
          on_request<change_request, change_answer>(self, to(&metadata_state::change)),
          on_request<report_copy, done>(self, to(&metadata_state::report)),
          on_request<await_state, bool>(self, to(&metadata_state::await)),
          on_request<wait_request, done>(self, to(&metadata_state::await_host)),
          on_request<rebuild_metadata, metadata_rebuilt>(self, to(&metadata_state::rebuild)),
          on_request<copy_request, copy_answer>(self, to(&metadata_state::give_copy)),
          on_request<stop_metadata, done>(self, to(&metadata_state::stop))};
}

}  // namespace

metadata_actor spawn_metadata_actor(const metadata_surroundings& node) {
  metadata_actor actor = node.context.system.spawn(
      [node](metadata_actor::pointer self) { return keep_metadata(self, node); });
  const auto here = [actor](const auto& /*message*/, link_id /*from*/) { return actor; };
  node.peers.route<wait_request>(here);
  node.peers.route<copy_request>(here);
  return actor;
}

}  // namespace troupe
