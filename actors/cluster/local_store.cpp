#include "actors/cluster/local_store.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

namespace troupe {
namespace {

class local_store final : public metadata_store, public std::enable_shared_from_this<local_store> {
public:
  local_store(executor& jobs, std::shared_ptr<metadata_folder> folder)
      : jobs_(jobs), folder_(std::move(folder)) {
    for (const auto& [key, entry] : folder_->contents()) {
      revisions_[key] = entry.revision;
      revision_ = std::max(revision_, entry.revision);
    }
  }

  void watch(std::function<void(outcome<store_update>)> on_update) override {
    in_turn([this, on_update = std::move(on_update)] {
      store_update all{{}, true};
      for (const auto& [key, entry] : folder_->contents())
        all.entries.push_back(entry);
      on_update_ = on_update;
      on_update_(std::move(all));
    });
  }

  void commit(store_commit changes, callback<std::optional<std::uint64_t>> next) override {
    in_turn([this, changes = std::move(changes), next = std::move(next)]() mutable {
      next(attempt([&] { return make(changes); }));
    });
  }

  void close(callback<done> next) override {
    in_turn([this, next = std::move(next)]() mutable {
      on_update_ = nullptr;
      next(done{});
    });
  }

private:
  /// Runs `work` as a job, after all that came before it.
  void in_turn(job work) {
    const std::lock_guard lock{mutex_};
    turns_.push_back(std::move(work));
    if (turns_.size() == 1)
      submit_turn();
  }

  void submit_turn() {
    jobs_.submit(job_kind::sync,
                 [this, alive = shared_from_this(), work = std::move(turns_.front())]() mutable {
                   work();
                   const std::lock_guard lock{mutex_};
                   turns_.pop_front();
                   if (!turns_.empty())
                     submit_turn();
                 });
  }

  std::optional<std::uint64_t> make(const store_commit& changes) {
    for (const auto& [key, revision] : changes.conditions) {
      const auto found = revisions_.find(key);
      if (revision != (found == revisions_.end() ? 0 : found->second))
        return std::nullopt;
    }
    if (changes.writes.empty())
      return revision_;
    ++revision_;
    store_update update;
    store_contents lasting;
    for (const store_commit::write& write : changes.writes) {
      update.entries.push_back({write.key, write.value, write.value.empty() ? 0 : revision_});
      if (write.key == keys::cluster || write.key.starts_with(keys::index_prefix))
        lasting[write.key] = update.entries.back();
    }
    if (!lasting.empty())
      folder_->write(lasting);
    for (const store_entry& entry : update.entries) {
      if (entry.value.empty())
        revisions_.erase(entry.key);
      else
        revisions_[entry.key] = entry.revision;
    }
    if (on_update_)
      on_update_(std::move(update));
    return revision_;
  }

  executor& jobs_;
  std::mutex mutex_;
  /// The first is running.
  std::deque<job> turns_;

  // These belong to the running turn.
  std::shared_ptr<metadata_folder> folder_;
  std::function<void(outcome<store_update>)> on_update_;
  std::map<std::string, std::uint64_t> revisions_;
  std::uint64_t revision_ = 0;
};

}  // namespace

std::shared_ptr<metadata_store> make_local_store(executor& jobs,
                                                 std::shared_ptr<metadata_folder> folder) {
  return std::make_shared<local_store>(jobs, std::move(folder));
}

}  // namespace troupe
