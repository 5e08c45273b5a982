#include "actors/shard/shard_host.hpp"

#include <caf/actor_system.hpp>
#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "actors/runtime/actor.hpp"
#include "actors/runtime/log.hpp"
#include "actors/shard/shard_actor.hpp"
#include "actors/shard/shard_directory.hpp"
#include "engine/index/store/buffer_budget.hpp"

namespace troupe {
namespace {

/// Runs `next` once `wait` has been matched by `arrive` as often. Use from one actor.
class countdown {
public:
  explicit countdown(job next) : next_(std::move(next)) {}

  void wait() noexcept { ++missing_; }
  void arrive() {
    if (--missing_ == 0)
      next_();
  }

private:
  job next_;
  /// Its maker arrives last of all.
  std::size_t missing_ = 1;
};

std::shared_ptr<const shard_config> config_of(const index_state& index, std::uint32_t number) {
  return std::make_shared<shard_config>(index.settings, index.mapping,
                                        static_cast<std::int64_t>(index.primary_terms[number]));
}

/// What one request does to the folders under `indices/`.
struct folder_work {
  [[nodiscard]] bool is_empty() const noexcept {
    return to_open.empty() && to_remove.empty() && !to_keep;
  }

  void run(disk& storage, const std::string& root) const {
    storage.create_directory(root);
    for (const std::string& uuid : to_keep ? storage.list(root) : to_remove)
      if (!to_keep || !to_keep->contains(uuid))
        run_logged([&] { storage.remove(fmt::format("{}/{}", root, uuid)); });
    if (to_open.empty())
      return;
    for (const index_ptr& index : to_open)
      storage.create_directory(fmt::format("{}/{}", root, index->uuid));
    storage.sync(root);
    storage.sync(parent_directory(root));
  }

  std::vector<index_ptr> to_open;
  std::vector<std::string> to_remove;
  /// If set, every other folder is removed.
  std::optional<std::set<std::string>> to_keep;
};

class shard_host {
public:
  shard_host(shard_host_actor::pointer self, shard_surroundings node)
      : self_(self), node_(std::move(node)), root_(node_.context.data_path + "/indices") {}

  void apply(const apply_index_changes& request, const reply<index_changes_applied>& out) {
    const auto work = std::make_shared<folder_work>();
    const auto settled = std::make_shared<countdown>([this, work, out] { prepare(work, out); });
    if (request.lists_every_index)
      work->to_keep.emplace();
    for (const auto& [before, after] : request.changes) {
      const std::string& uuid = after ? after->uuid : before->uuid;
      if (!after || after->closed)
        close(uuid, after != nullptr, settled);
      else if (!indices_.contains(uuid))
        work->to_open.push_back(after);
      else if (after->mapping != before->mapping || after->settings != before->settings)
        configure(*after, settled);
      if (!after)
        work->to_remove.push_back(uuid);
      else if (work->to_keep)
        work->to_keep->insert(uuid);
    }
    settled->arrive();
  }

  void close_all(const close_all_shards& /*request*/, const reply<done>& out) {
    const auto closed = std::make_shared<countdown>([self = self_, out] {
      out.deliver({});
      self->quit();
    });
    while (!indices_.empty())
      close(std::string{indices_.begin()->first}, true, closed);
    closed->arrive();
  }

private:
  template <class Request, class Next>
  void tell(const shard_actor& shard, Request request, const std::shared_ptr<countdown>& all,
            Next next) {
    all->wait();
    ask_from(self_, shard, caf::infinite, std::move(request),
             [all, next](const outcome<done>& result) {
               next(result);
               all->arrive();
             });
  }

  static void log_failure(const outcome<done>& result) {
    if (!result.ok())
      log_error(fmt::format("a shard could not follow its index: {}", result.failure().reason()));
  }

  void configure(const index_state& index, const std::shared_ptr<countdown>& all) {
    std::uint32_t number = 0;
    for (const shard_actor& shard : indices_.at(index.uuid))
      tell(shard, configure_shard{config_of(index, number++)}, all, log_failure);
  }

  void close(const std::string& uuid, bool flush_first, const std::shared_ptr<countdown>& all) {
    const auto hosted = indices_.extract(uuid);
    const auto closed = std::make_shared<countdown>([this, uuid, all] {
      node_.shards.remove_index(uuid);
      all->arrive();
    });
    all->wait();
    if (hosted)
      for (const shard_actor& shard : hosted.mapped())
        tell(shard, close_shard{flush_first}, closed, log_failure);
    closed->arrive();
  }

  void prepare(const std::shared_ptr<folder_work>& work, const reply<index_changes_applied>& out) {
    if (work->is_empty())
      return out.deliver({});
    run_job(
        self_, node_.context.jobs, job_kind::sync,
        [work, &storage = node_.context.storage, root = root_] { work->run(storage, root); },
        [this, work, out](const outcome<done>& prepared) { open(work->to_open, prepared, out); });
  }

  void open(const std::vector<index_ptr>& indices, const outcome<done>& prepared,
            const reply<index_changes_applied>& out) {
    const auto applied = std::make_shared<index_changes_applied>();
    const auto opened = std::make_shared<countdown>([applied, out] { out.deliver(*applied); });
    for (const index_ptr& index : indices) {
      for (std::uint32_t number = 0; number < index->routing.shards; ++number) {
        const auto note = [applied, index, number](const outcome<done>& result) {
          if (!result.ok())
            applied->unopened.push_back({index->uuid, number, result.failure()});
        };
        if (prepared.ok()) {
          tell(spawn(*index, number), open_shard{}, opened, note);
        } else {
          node_.shards.fail(index->uuid, number, prepared.failure());
          note(prepared);
        }
      }
    }
    opened->arrive();
  }

  const shard_actor& spawn(const index_state& index, std::uint32_t number) {
    return indices_[index.uuid].emplace_back(spawn_shard(
        node_, {index.name, index.uuid, number, fmt::format("{}/{}/{}", root_, index.uuid, number)},
        config_of(index, number)));
  }

  shard_host_actor::pointer self_;
  shard_surroundings node_;
  std::string root_;
  /// The shards of each open index, by its uuid.
  std::map<std::string, std::vector<shard_actor>> indices_;
};

shard_host_actor::behavior_type host_shards(shard_host_actor::pointer self,
                                            shard_surroundings node) {
  prepare_actor(self);
  const auto host = std::make_shared<shard_host>(self, std::move(node));
  return {on_request<apply_index_changes, index_changes_applied>(
              self, std::bind_front(&shard_host::apply, host)),
          on_request<close_all_shards, done>(self, std::bind_front(&shard_host::close_all, host))};
}

}  // namespace

shard_host_actor spawn_shard_host(const node_context& context, const cluster_service& cluster,
                                  shard_directory& shards) {
  return context.system.spawn(
      host_shards, shard_surroundings{context, cluster, shards, std::make_shared<buffer_budget>()});
}

}  // namespace troupe
