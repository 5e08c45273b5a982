#include "actors/shard/shard_host.hpp"

#include <algorithm>
#include <caf/actor_system.hpp>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"
#include "actors/runtime/log.hpp"
#include "actors/shard/shard_actor.hpp"
#include "actors/shard/shard_directory.hpp"
#include "engine/base/digits.hpp"
#include "engine/index/store/buffer_budget.hpp"

namespace troupe {
namespace {

/// Runs `next` once the last copy of the pointer is dropped. Keep the copies in one actor.
using countdown = std::shared_ptr<void>;

countdown when_all_done(std::function<void()> next) {
  return {nullptr, [next = std::move(next)](void* /*nothing*/) { next(); }};
}

/// The shard folders under `indices/`, by their index's uuid.
using folder_list = std::map<std::string, std::set<std::uint32_t>>;

folder_list list_folders(disk& storage, const std::string& root) {
  folder_list found;
  if (!storage.exists(root))
    return found;
  for (const std::string& uuid : storage.list(root)) {
    auto names = attempt([&] { return storage.list(fmt::format("{}/{}", root, uuid)); });
    if (!names.ok())
      continue;  // Not a folder.
    std::set<std::uint32_t>& numbers = found[uuid];
    for (const std::string& name : names.value())
      if (std::uint32_t number = 0; read_whole(name, number))
        numbers.insert(number);
  }
  return found;
}

/// Whether the shard is whole without any files that a node outside its placement has.
bool is_settled(const shard_placement& placement) {
  return !placement.copies.empty() && std::ranges::all_of(placement.copies, [](const auto& copy) {
    return copy.state == copy_state::in_sync && copy.failure.empty();
  });
}

std::uint64_t run_of(const member_ptr& node) {
  return node->run;
}

class shard_host {
public:
  shard_host(shard_host_actor::pointer self, shard_surroundings node)
      : self_(self), node_(std::move(node)), root_(node_.context.data_path + "/indices") {}

  void apply(const apply_state& request, const reply<done>& out) {
    const bool is_first = !state_;
    if (!is_first &&
        !std::ranges::equal(state_->members(), request.state->members(), {}, run_of, run_of))
      forget_what_was_told();
    state_ = request.state;
    const countdown all = when_all_done([out] { out.deliver({}); });
    if (is_first)
      return find_folders(all);
    if (has_folders_)
      review_all(all);
    else
      early_answers_.push_back(all);
  }

  void close_all(const close_all_shards& /*request*/, const reply<done>& out) {
    is_stopping_ = true;
    stopped_ = when_all_done([door = actor_door{self_}, self = self_, out] {
      out.deliver({});
      door.post([self] { self->quit(); });
    });
    if (state_ && has_folders_)
      review_all({});
    stop_if_idle();
  }

private:
  /// A shard that has an actor or a folder here.
  struct hosted_shard {
    shard_actor actor;
    std::uint64_t opening = 0;
    /// While it closes or is removed.
    bool is_busy = false;
    /// What its actor was last told.
    index_ptr index;
    const shard_placement* placement = nullptr;
    std::shared_ptr<const index_placement> placements;
  };

  struct hosted_index {
    std::map<std::uint32_t, hosted_shard> shards;
    bool has_folder = false;
    /// As last reviewed.
    index_ptr index;
    std::shared_ptr<const index_placement> placements;
  };

  void find_folders(const countdown& all) {
    ++jobs_;
    early_answers_.push_back(all);
    run_job(
        self_, node_.context.jobs, job_kind::sync,
        [&storage = node_.context.storage, root = root_] { return list_folders(storage, root); },
        [this](outcome<folder_list> found) {
          --jobs_;
          has_folders_ = true;
          if (!found.ok())
            log_warning(fmt::format("cannot list [{}]: {}", root_, found.failure().reason()));
          for (const auto& [uuid, numbers] : found.ok() ? found.value() : folder_list{}) {
            indices_[uuid].has_folder = true;
            for (const std::uint32_t number : numbers)
              indices_[uuid].shards[number];
            if (!state_->find_by_uuid(uuid) && !was_deleted(uuid))
              log_warning(
                  fmt::format("[{}/{}] is of no known index, and is left alone", root_, uuid));
          }
          review_all(when_all_done([answers = std::exchange(early_answers_, {})] {}));
          stop_if_idle();
        });
  }

  [[nodiscard]] bool was_deleted(const std::string& uuid) const {
    return std::ranges::count(state_->globals().deleted_indices, uuid) > 0;
  }

  /// Has every shard told of the next state, though its own part of that may not have changed.
  void forget_what_was_told() {
    for (auto& [uuid, hosted] : indices_) {
      hosted.index = nullptr;
      for (auto& [number, shard] : hosted.shards)
        shard.index = nullptr;
    }
  }

  void review_all(const countdown& all) {
    for (const index_ptr& index : state_->indices())
      indices_.try_emplace(index->uuid);
    for (auto next = indices_.begin(); next != indices_.end();) {
      const auto& [uuid, hosted] = *next++;
      if (is_stopping_ || !hosted.index || hosted.index != state_->find_by_uuid(uuid) ||
          hosted.placements != state_->placements(uuid))
        review_index(std::string{uuid}, all);
    }
  }

  void review_index(const std::string& uuid, const countdown& all) {
    hosted_index& hosted = indices_.at(uuid);
    hosted.index = state_->find_by_uuid(uuid);
    hosted.placements = state_->placements(uuid);
    for (std::uint32_t number = 0; hosted.index && number < hosted.index->routing.shards; ++number)
      if (state_->placement(uuid, number).copy_on(state_->own_id()) != nullptr)
        hosted.shards.try_emplace(number);
    for (auto& [number, shard] : hosted.shards)
      if (!shard.is_busy)
        review_shard(uuid, number, all);
    const auto is_in_use = [](const auto& entry) {
      return entry.second.actor || entry.second.is_busy;
    };
    if (hosted.index || std::ranges::any_of(hosted.shards, is_in_use) || is_stopping_)
      return;
    if (hosted.has_folder && !was_deleted(uuid))
      return;
    if (hosted.has_folder)
      remove(fmt::format("{}/{}", root_, uuid), [all] {});
    indices_.erase(uuid);
  }

  void review_shard(const std::string& uuid, std::uint32_t number, const countdown& all) {
    hosted_index& hosted = indices_.at(uuid);
    hosted_shard& shard = hosted.shards.at(number);
    const index_ptr& index = hosted.index;
    const shard_placement& placement = state_->placement(uuid, number);
    const bool is_placed_here = index && placement.copy_on(state_->own_id()) != nullptr;
    const bool is_wanted = is_placed_here && !index->closed && !is_stopping_;
    if (shard.actor && (!is_wanted || shard.opening != index->times_opened))
      return close(uuid, number, is_placed_here, all);
    if (is_wanted) {
      hosted.has_folder = true;
      return tell(shard, hosted, number, all);
    }
    if (!index || is_placed_here || !is_settled(placement) || is_stopping_)
      return;
    shard.is_busy = true;
    remove(directory_of(uuid, number), [this, uuid, number, all] {
      indices_.at(uuid).shards.erase(number);
      review_index(uuid, all);
    });
  }

  void tell(hosted_shard& shard, const hosted_index& hosted, std::uint32_t number,
            const countdown& all) {
    const index_state& index = *hosted.index;
    const shard_placement& placement = state_->placement(index.uuid, number);
    if (shard.index == hosted.index && shard.placement == &placement)
      return;
    const bool is_new = !shard.actor;
    if (is_new)
      shard.actor =
          spawn_shard(node_, {index.name, index.uuid, number, directory_of(index.uuid, number)});
    shard = {shard.actor, index.times_opened, false, hosted.index, &placement, hosted.placements};
    ask_from(self_, shard.actor, caf::infinite, follow_state{state_},
             [all](const outcome<done>& followed) { log_failure(followed); });
    if (is_new)  // Only now, so that its first message is the state.
      node_.shards.set_owner(index.uuid, number, shard.actor);
  }

  void close(const std::string& uuid, std::uint32_t number, bool flush_first,
             const countdown& all) {
    hosted_shard& shard = indices_.at(uuid).shards.at(number);
    const shard_actor closing = std::exchange(shard, {}).actor;
    shard.is_busy = true;
    ++jobs_;
    ask_from(self_, closing, caf::infinite, close_shard{flush_first},
             [this, uuid, number, all](const outcome<done>& closed) {
               --jobs_;
               log_failure(closed);
               node_.shards.remove(uuid, number);
               indices_.at(uuid).shards.at(number).is_busy = false;
               review_index(uuid, all);
               stop_if_idle();
             });
  }

  void remove(const std::string& path, std::function<void()> next) {
    ++jobs_;
    run_job(
        self_, node_.context.jobs, job_kind::sync,
        [&storage = node_.context.storage, path] {
          if (!storage.exists(path))
            return;
          storage.remove(path);
          storage.sync(parent_directory(path));
        },
        [this, next = std::move(next)](const outcome<done>& removed) {
          --jobs_;
          log_failure(removed);
          next();
          stop_if_idle();
        });
  }

  void stop_if_idle() {
    if (jobs_ == 0)
      stopped_.reset();
  }

  static void log_failure(const outcome<done>& result) {
    if (!result.ok())
      log_warning(fmt::format("a shard could not follow its index: {}", result.failure().reason()));
  }

  [[nodiscard]] std::string directory_of(const std::string& uuid, std::uint32_t number) const {
    return fmt::format("{}/{}/{}", root_, uuid, number);
  }

  shard_host_actor::pointer self_;
  shard_surroundings node_;
  std::string root_;
  state_ptr state_;
  bool has_folders_ = false;
  std::vector<countdown> early_answers_;
  /// By uuid.
  std::map<std::string, hosted_index> indices_;
  /// The closings and the work on disk that are under way.
  std::size_t jobs_ = 0;
  bool is_stopping_ = false;
  countdown stopped_;
};

shard_host_actor::behavior_type host_shards(shard_host_actor::pointer self,
                                            shard_surroundings node) {
  prepare_actor(self);
  const auto host = std::make_shared<shard_host>(self, std::move(node));
  return {on_request<apply_state, done>(self, std::bind_front(&shard_host::apply, host)),
          on_request<close_all_shards, done>(self, std::bind_front(&shard_host::close_all, host))};
}

template <class Request, class ShardOf>
void route_to_owner(links& peers, const shard_directory& shards, ShardOf shard_of) {
  peers.route<wire<Request>>([&shards, shard_of](const wire<Request>& request, link_id /*from*/) {
    const schema::ShardId::Reader shard = shard_of(*request);
    return shards.owner_of(as_view(shard.getIndexUuid()), shard.getNumber());
  });
}

}  // namespace

shard_host_actor spawn_shard_host(const node_context& context, links& peers,
                                  const cluster_service& cluster, const read_leases& leases,
                                  shard_directory& shards) {
  const auto named = [](auto request) { return request.getShard(); };
  const auto fed = [](auto request) { return request.getFeed().getShard(); };
  route_to_owner<schema::WriteRequest>(peers, shards, named);
  route_to_owner<schema::ShardCommand>(peers, shards, named);
  route_to_owner<schema::FollowRequest>(peers, shards, fed);
  route_to_owner<schema::ReplicateRequest>(peers, shards, fed);
  route_to_owner<schema::FileRequest>(peers, shards, fed);
  return context.system.spawn(host_shards,
                              shard_surroundings{context, peers, cluster, leases, shards,
                                                 std::make_shared<buffer_budget>()});
}

}  // namespace troupe
