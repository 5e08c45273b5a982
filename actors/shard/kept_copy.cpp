#include "actors/shard/kept_copy.hpp"

#include "actors/runtime/log.hpp"
#include "engine/storage/commit_point.hpp"
#include "engine/storage/file_header.hpp"

namespace troupe {
namespace {

/// Durably makes `indices/<uuid>`, unless the shard's directory shows that this has been done.
void make_parents(disk& storage, const std::string& directory) {
  if (storage.exists(directory))
    return;
  const std::string index = parent_directory(directory);
  for (const std::string& folder : {parent_directory(index), index}) {
    storage.create_directory(folder);
    storage.sync(parent_directory(folder));
  }
}

}  // namespace

kept_copy::kept_copy(copy_context& context, listener events)
    : context_(context), events_(std::move(events)) {}

shard_store& kept_copy::store() const {
  if (!shard_)
    throw error{errors::shard_unavailable, "shard {} is not open", context_.name()};
  return shard_->store();
}

void kept_copy::configure(std::int64_t leading_term) {
  const index_ptr& index = context_.index;
  if (index == configured_index_ && leading_term == config_->primary_term)
    return;
  configured_index_ = index;
  const std::shared_ptr<const shard_config> before = std::exchange(
      config_, std::make_shared<const shard_config>(index->settings, index->mapping, leading_term,
                                                    index->mapping_version));
  if (!shard_)
    return;
  shard_->store().configure(config_);
  timers_->reconfigure(*before);
}

void kept_copy::set_searchable(bool is_searchable) {
  if (std::exchange(is_searchable_, is_searchable) == is_searchable || !shard_)
    return;
  // It may have missed a refresh that the copies then in service were given.
  shard_->skip_refresh();
  context_.node.shards.add(context_.address.index_uuid, context_.address.number,
                           is_searchable ? shard_ : nullptr);
}

template <class T>
auto kept_copy::ending_task(callback<T> next) {
  return in_context(context_.self, [this, next = std::move(next)](outcome<T> result) mutable {
    run_logged([&] { next(std::move(result)); });
    is_busy_ = false;
    start_task();
  });
}

void kept_copy::open(std::int64_t last_seq_no, bool may_create, callback<done> next) {
  enqueue([this, last_seq_no, may_create, finish = ending_task(std::move(next))] {
    if (shard_)
      return finish(outcome<done>{done{}});
    const auto prepare = [&storage = context_.node.context.storage,
                          directory = context_.address.directory, may_create] {
      const bool is_new = !has_commit(storage, directory);
      if (is_new && !may_create)
        throw damaged_file(directory, "the shard that it should hold is missing");
      make_parents(storage, directory);
      return is_new;
    };
    run_job(context_.self, context_.node.context.jobs, job_kind::sync, prepare,
            [this, last_seq_no, finish](outcome<bool> is_new) {
              if (!is_new.ok())
                return finish(outcome<done>{is_new.failure()});
              if (is_new.value())
                context_.begin_recovery(recovery_record::source::empty_store);
              open_store(last_seq_no, finish);
            });
  });
}

void kept_copy::close(bool flush_first, callback<done> next) {
  enqueue([this, flush_first, finish = ending_task(std::move(next))] {
    if (const std::shared_ptr<local_shard> closing = withdraw())
      closing->store().close(flush_first, with_outcome(finish));
    else
      finish(outcome<done>{done{}});
  });
}

void kept_copy::locate(callback<std::optional<copy_position>> next) {
  using found = std::optional<copy_position>;
  enqueue([this, finish = ending_task(std::move(next))] {
    if (shard_)
      return shard_->store().locate([finish](const error* failure, copy_position position) {
        finish(failure != nullptr ? outcome<found>{*failure} : outcome<found>{std::move(position)});
      });
    const node_context& node = context_.node.context;
    node.jobs.submit(job_kind::sync, [&storage = node.storage,
                                      directory = context_.address.directory, finish] {
      finish(attempt([&] {
        return has_commit(storage, directory) ? found{inspect_shard(storage, directory)} : found{};
      }));
    });
  });
}

void kept_copy::on_disk(std::function<void()> work, callback<done> next) {
  enqueue([this, work = std::move(work), finish = ending_task(std::move(next))] {
    const node_context& node = context_.node.context;
    node.jobs.submit(job_kind::sync, [&storage = node.storage,
                                      directory = context_.address.directory, work, finish] {
      finish(attempt([&] {
        make_parents(storage, directory);
        work();
      }));
    });
  });
}

void kept_copy::enqueue(job task) {
  tasks_.push_back(std::move(task));
  start_task();
}

void kept_copy::start_task() {
  if (tasks_.empty() || std::exchange(is_busy_, true))
    return;
  job task = std::move(tasks_.front());
  tasks_.pop_front();
  task();
}

void kept_copy::open_store(std::int64_t last_seq_no, callback<done> next) {
  ++openings_;
  const auto change_noticed = std::make_shared<std::atomic<bool>>(false);
  const auto opening = std::make_shared<local_shard>(
      shard_store{environment(change_noticed), context_.address.directory, config_});
  auto opened = [this, opening, change_noticed,
                 next = std::move(next)](outcome<done> result) mutable {
    if (result.ok() && !opening->store().is_running())
      result = error{errors::io, "the shard failed as soon as it had opened"};
    if (!result.ok())
      return opening->store().close(
          false, [result, next = std::move(next)](const error*) mutable { next(result); });
    shard_ = opening;
    shard_->store().configure(config_);
    timers_ = std::make_shared<shard_timers>(
        context_.node.context, std::bind_front(run_after, context_.self), shard_, change_noticed);
    if (*change_noticed)
      timers_->arm();
    set_searchable(std::exchange(is_searchable_, false));
    next(done{});
  };
  opening->store().open_up_to(last_seq_no,
                              with_outcome(in_context(context_.self, std::move(opened))));
}

shard_environment kept_copy::environment(std::shared_ptr<std::atomic<bool>> change_noticed) {
  const node_context& node = context_.node.context;
  const auto arm_timers = in_context(context_.self, [this] {
    if (timers_)
      timers_->arm();
  });
  shard_environment made{
      .storage = node.storage,
      .jobs = node.jobs,
      .budget = context_.node.budget,
      // The wall clock alone is too coarse to time a get.
      .now = [&node,
              epoch = node.now() -
                      std::chrono::milliseconds{node.wall_millis()}] { return node.now() - epoch; },
      .update_mapping =
          [&cluster = context_.node.cluster, uuid = context_.address.index_uuid](
              const std::string& update, completion next) {
            cluster.add_dynamic_mapping(
                uuid, update, [next = std::move(next)](const outcome<done>& added) mutable {
                  next(added.ok() ? nullptr : &added.failure());
                });
          },
      .on_change =
          [change_noticed = std::move(change_noticed), arm_timers] {
            if (!change_noticed->exchange(true))
              arm_timers();
          },
      .on_failure = in_context(
          context_.self, [this, opening = openings_](const error& cause) { fail(opening, cause); }),
      .on_merge_failure =
          [shard = context_.name()](const error& cause) {
            log_warning(fmt::format("a merge of shard {} failed: {}", shard, cause.reason()));
          }};
  if (context_.state->origin().is_clustered)
    made.on_logged = in_context(context_.self, events_.on_logged);
  return made;
}

std::shared_ptr<local_shard> kept_copy::withdraw() {
  if (shard_)
    context_.node.shards.add(context_.address.index_uuid, context_.address.number, nullptr);
  timers_.reset();
  return std::exchange(shard_, nullptr);
}

void kept_copy::fail(std::uint64_t opening, const error& cause) {
  if (opening != openings_ || !shard_)
    return;
  // Before all that waits, since nothing else may touch the directory until it has closed.
  tasks_.emplace_front([failed = withdraw(), finish = ending_task<done>([](const auto&) {})] {
    failed->store().close(false, with_outcome(finish));
  });
  start_task();
  events_.on_failure(cause);
}

}  // namespace troupe
