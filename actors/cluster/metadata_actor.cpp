#include "actors/cluster/metadata_actor.hpp"

#include <algorithm>
#include <caf/actor_system.hpp>
#include <deque>
#include <map>

#include "actors/cluster/metadata_keeper.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/log.hpp"

namespace troupe {
namespace {

using change_request = wire<schema::MetadataChange>;
using change_answer = wire<schema::MetadataChanged>;

bool is_open(const index_ptr& index) {
  return index && !index->closed;
}

/// Runs one task at a time: a job that commits, then the host's work, then publication. The keeper
/// belongs to that job while it runs, and to the actor otherwise.
class metadata_state : public std::enable_shared_from_this<metadata_state> {
public:
  metadata_state(metadata_actor::pointer self, const node_context& context,
                 std::atomic<state_ptr>& published)
      : self_(self),
        context_(context),
        published_(published),
        keeper_(context, make_local_store(context.storage, context.data_path + "/metadata")) {}

  void load(const load_metadata& request, const reply<done>& out) {
    host_ = request.host;
    enqueue(
        [this, out] { commit([this] { keeper_.load(); }, true, out, [out] { out.deliver({}); }); });
  }

  void change(const change_request& request, const reply<change_answer>& out) {
    enqueue([this, request, out] {
      if (stopping_) {
        out.fail(stopping_error());
        finish_task();
        return;
      }
      commit([this, request] { meant_ = keeper_.apply(*request); }, false, out,
             [this, out] { out.deliver(describe_change()); });
    });
  }

  void await(await_state& request, const reply<bool>& out) {
    if (request.condition(*published_.load())) {
      out.deliver(true);
      return;
    }
    if (waiters_.size() >= max_waiting)
      throw error(errors::rejected, "{} requests already wait for the metadata", max_waiting);
    const std::uint64_t id = ++last_waiter_;
    waiters_.emplace(id, waiter{std::move(request.condition), out});
    run_after(self_, request.timeout, [this, id] {
      if (const auto expired = waiters_.extract(id))
        expired.mapped().out.deliver(false);
    });
  }

  void stop(const reply<done>& out) {
    stopping_ = true;
    tasks_.emplace_back([this, out] {
      ask_from(self_, host_, caf::infinite, close_all_shards{}, [self = self_, out](auto result) {
        out(std::move(result));
        self->quit();
      });
    });
    start_task();
  }

private:
  static constexpr std::size_t max_waiting = 10'000;

  struct waiter {
    std::function<bool(const cluster_state&)> condition;
    reply<bool> out;
  };

  static error stopping_error() { return {errors::unanswered, "the node is stopping"}; }

  void enqueue(job task) {
    if (stopping_)
      throw stopping_error();
    if (tasks_.size() >= max_waiting)
      throw error(errors::rejected, "{} changes to the metadata are already waiting", max_waiting);
    tasks_.push_back(std::move(task));
    start_task();
  }

  void start_task() {
    if (busy_ || tasks_.empty())
      return;
    busy_ = true;
    actor_door{self_}.post(std::move(tasks_.front()));
    tasks_.pop_front();
  }

  void finish_task() {
    busy_ = false;
    start_task();
  }

  template <class Work, class Reply, class Succeed>
  void commit(Work work, bool is_first, Reply out, Succeed succeed) {
    const auto finish = [this, out, succeed](const outcome<done>& result) {
      finish_task();
      result.ok() ? succeed() : out.fail(result.failure());
    };
    run_job(
        self_, context_.jobs, job_kind::sync, [alive = shared_from_this(), work] { work(); },
        [this, is_first, finish](const outcome<done>& committed) {
          if (committed.ok())
            spread(is_first, finish);
          else
            finish(committed);
        });
  }

  /// Takes what the keeper has committed to the host and to the readers of the state.
  void spread(bool is_first, const std::function<void(const outcome<done>&)>& finish) {
    shards_started_ = true;
    const state_ptr known = published_.load();
    apply_index_changes request{{}, is_first};
    for (const std::string& uuid : keeper_.take_changed_uuids()) {
      index_change change{known->find_by_uuid(uuid), keeper_.state().find_by_uuid(uuid)};
      if (change.before != change.after)
        request.changes.push_back(std::move(change));
    }
    if (request.changes.empty() && !is_first) {
      publish();
      finish(done{});
      return;
    }
    if (std::ranges::any_of(request.changes, [](const index_change& change) {
          return is_open(change.before) && !is_open(change.after);
        }))
      publish();
    ask_from(self_, host_, caf::infinite, std::move(request),
             [this, finish](outcome<index_changes_applied> applied) {
               if (applied.ok())
                 note_unopened(applied.value().unopened);
               publish();
               finish(applied.ok() ? outcome<done>{done{}} : applied.failure());
             });
  }

  void note_unopened(const std::vector<unopened_shard>& unopened) {
    shards_started_ = unopened.empty();
    for (const unopened_shard& shard : unopened)
      log_error(fmt::format("shard {} of index {} cannot be opened: {}", shard.number,
                            shard.index_uuid, shard.reason.reason()));
  }

  void publish() {
    const auto state = std::make_shared<const cluster_state>(keeper_.state());
    published_.store(state);
    std::erase_if(waiters_, [&](const auto& entry) {
      const bool met = entry.second.condition(*state);
      if (met)
        entry.second.out.deliver(true);
      return met;
    });
  }

  change_answer describe_change() {
    message_builder<schema::MetadataChanged> answer;
    auto names = answer->initIndices(static_cast<unsigned>(meant_.size()));
    for (unsigned i = 0; i < names.size(); ++i)
      names.set(i, meant_[i]);
    answer->setShardsStarted(shards_started_);
    return std::move(answer).finish();
  }

  metadata_actor::pointer self_;
  const node_context& context_;
  std::atomic<state_ptr>& published_;
  metadata_keeper keeper_;
  shard_host_actor host_;
  std::deque<job> tasks_;
  bool busy_ = false;
  bool stopping_ = false;

  // Of the change under way.
  std::vector<std::string> meant_;
  bool shards_started_ = true;

  std::map<std::uint64_t, waiter> waiters_;
  std::uint64_t last_waiter_ = 0;
};

metadata_actor::behavior_type keep_metadata(metadata_actor::pointer self,
                                            const node_context* context,
                                            std::atomic<state_ptr>* published) {
  prepare_actor(self);
  const auto state = std::make_shared<metadata_state>(self, *context, *published);
  return {
      on_request<load_metadata, done>(self, std::bind_front(&metadata_state::load, state)),
      on_request<change_request, change_answer>(self,
                                                std::bind_front(&metadata_state::change, state)),
      on_request<await_state, bool>(self, std::bind_front(&metadata_state::await, state)),
      on_request<stop_metadata, done>(
          self, [state](stop_metadata& /*request*/, const reply<done>& out) { state->stop(out); })};
}

}  // namespace

metadata_actor spawn_metadata_actor(const node_context& context,
                                    std::atomic<state_ptr>& published) {
  return context.system.spawn(keep_metadata, &context, &published);
}

}  // namespace troupe
