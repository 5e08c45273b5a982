#include "engine/index/store/shard_parts.hpp"

#include <utility>

namespace troupe {
namespace {

/// Wraps `done` so that it counts one success and the time that it took.
completion counted(shard_context& context, shard_stat total, shard_stat nanos, completion done) {
  return [&context, total, nanos, start = context.now_nanos(),
          done = std::move(done)](const error* failure) mutable {
    if (failure == nullptr) {
      ++context.counters[total];
      context.count_time(nanos, start);
    }
    done(failure);
  };
}

}  // namespace

shard_parts::shard_parts(shard_environment environment, std::string directory,
                         std::shared_ptr<const shard_config> config)
    : shard_context(std::move(environment), std::move(directory), std::move(config)),
      contents(*this,
               [this](std::vector<std::string> dropped) {
                 if (!dropped.empty())
                   this->environment.on_change();
                 commits.retire(std::move(dropped));
                 merges.schedule();
               }),
      writer(*this, contents),
      applier(*this, writer),
      commits(*this, contents, writer),
      merges(*this, contents, [this] { return writer.in_burst(); }),
      refresher(*this, job_kind::write, [this] {
        published.await(writer.seal(), [this](const error* failure) {
          if (failure != nullptr)
            return;
          writer.end_burst();
          contents.expose();
          merges.schedule();
        });
      }) {}

void shard_parts::sync(completion done) {
  const std::int64_t seq_no = writer.max_seq_no();
  durable.await(seq_no, std::move(done));
  if (durable.reached() < seq_no)
    writer.request_sync();
}

void shard_parts::refresh(completion done) {
  const std::int64_t seq_no = writer.max_seq_no();
  visible.await(seq_no,
                counted(*this, shard_stat::refreshes, shard_stat::refresh_nanos, std::move(done)));
  if (visible.reached() < seq_no)
    refresher.request();
}

void shard_parts::flush(completion done) {
  commits.flush(counted(*this, shard_stat::flushes, shard_stat::flush_nanos,
                        [this, done = std::move(done)](const error* failure) mutable {
                          if (failure == nullptr)
                            merges.resume();
                          done(failure);
                        }));
}

void shard_parts::trim_log() {
  if (writer.log_size() <= config()->flush_threshold_bytes || is_trimming_log.exchange(true))
    return;
  flush([this](const error* failure) {
    if (failure != nullptr)
      return;
    ++counters[shard_stat::periodic_flushes];
    is_trimming_log = false;
    trim_log();
  });
}

}  // namespace troupe
