#include "engine/index/store/shard_context.hpp"

#include <algorithm>
#include <utility>

#include "engine/index/store/shard_image.hpp"

namespace troupe {
namespace {

std::shared_ptr<const shard_config> with_mapping(shard_config config,
                                                 std::shared_ptr<const mapping> fields,
                                                 std::uint64_t version) {
  config.fields = std::move(fields);
  config.mapping_version = version;
  return std::make_shared<const shard_config>(std::move(config));
}

}  // namespace

shard_context::shard_context(shard_environment environment, std::string directory,
                             std::shared_ptr<const shard_config> config)
    : environment(std::move(environment)),
      directory(std::move(directory)),
      config_(std::move(config)) {}

std::shared_ptr<const shard_config> shard_context::config() const {
  const std::lock_guard lock{mutex_};
  return config_;
}

void shard_context::configure(std::shared_ptr<const shard_config> config) {
  const std::lock_guard lock{mutex_};
  config_ = config_->mapping_version > config->mapping_version
                ? with_mapping(*config, config_->fields, config_->mapping_version)
                : std::move(config);
}

void shard_context::adopt_mapping(const std::shared_ptr<const mapping>& fields,
                                  std::uint64_t version) {
  const std::lock_guard lock{mutex_};
  if (version > config_->mapping_version)
    config_ = with_mapping(*config_, fields, version);
}

void shard_context::run(job_kind kind, job work) {
  {
    const std::lock_guard lock{mutex_};
    ++unfinished_jobs_;
  }
  environment.jobs.submit(kind, [self = shared_from_this(), work = std::move(work)]() mutable {
    try {
      work();
    } catch (const std::exception& exception) {
      self->fail(error::from(exception));
    }
    work = nullptr;
    self->end_job();
  });
}

void shard_context::when_idle(job idle) {
  const std::lock_guard lock{mutex_};
  idle_waiters_.push_back(std::move(idle));
}

void shard_context::end_job() {
  std::vector<job> ready;
  {
    const std::lock_guard lock{mutex_};
    if (--unfinished_jobs_ == 0)
      ready.swap(idle_waiters_);
  }
  for (job& idle : ready)
    idle();
}

void shard_context::check_running() const {
  if (stopped_ && stop_reason_)
    throw error{*stop_reason_};
}

bool shard_context::stop(const error& reason) {
  {
    const std::lock_guard lock{mutex_};
    if (stopped_)
      return false;
    stop_reason_ = reason;
    stopped_ = true;
  }
  for (progress* each : {&durable, &published, &visible, &replicated, &flushed})
    each->stop(reason);
  return true;
}

void shard_context::fail(const error& cause) {
  if (stop(cause))
    environment.on_failure(cause);
}

std::string shard_context::path_of(std::string_view name) const {
  return fmt::format("{}/{}", directory, name);
}

std::string shard_context::new_segment_path() {
  return path_of(segment_file_name(next_segment_number++));
}

void shard_context::count_time(shard_stat stat, std::int64_t start_nanos) {
  counters[stat] += std::max<std::int64_t>(now_nanos() - start_nanos, 0);
}

void coalesced_job::request() {
  if (requests_++ == 0)
    submit();
}

void coalesced_job::submit() {
  context_.run(kind_, [this] {
    context_.check_running();
    const std::uint64_t served = requests_;
    work_();
    if ((requests_ -= served) > 0)
      submit();
  });
}

}  // namespace troupe
