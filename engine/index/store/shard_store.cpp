#include "engine/index/store/shard_store.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "engine/index/store/shard_parts.hpp"

namespace troupe {
namespace {

/// A thread keeps its buffer between gets only up to this size.
constexpr std::size_t max_kept_get_bytes = 1 << 20;

error closed_error() {
  return {errors::shard_unavailable, "the shard has been closed"};
}

void stop_and_wait(shard_parts& shard, const error* failure, completion done) {
  shard.stop(closed_error());
  shard.run(job_kind::sync,
            [&shard, failure = failure != nullptr ? std::optional{*failure} : std::nullopt,
             done = std::move(done)]() mutable {
              shard.writer.close(closed_error());
              shard.when_idle([&shard, failure, done = std::move(done)]() mutable {
                shard.contents.drop_buffers();
                done(failure ? &*failure : nullptr);
              });
            });
}

}  // namespace

shard_store::shard_store(shard_environment environment, std::string directory,
                         std::shared_ptr<const shard_config> config)
    : parts_(std::make_shared<shard_parts>(std::move(environment), std::move(directory),
                                           std::move(config))) {}

void shard_store::open(completion done) {
  open_up_to(std::numeric_limits<std::int64_t>::max(), std::move(done));
}

void shard_store::open_up_to(std::int64_t last_seq_no, completion done) {
  recover(parts_, last_seq_no, std::move(done));
}

void shard_store::close(bool flush_first, completion done) {
  shard_parts& shard = *parts_;
  shard.merges.stop(closed_error());
  if (!flush_first || !shard.is_open || !shard.is_running())
    return stop_and_wait(shard, nullptr, std::move(done));
  shard.run(job_kind::sync, [&shard, done = std::move(done)]() mutable {
    shard.writer.close(closed_error());
    completion finish = [&shard, done = std::move(done)](const error* failure) mutable {
      shard.contents.expose();  // Answers the writes that wait for a refresh.
      stop_and_wait(shard, failure, std::move(done));
    };
    if (shard.is_replicated() && shard.replicated.reached() < shard.writer.max_seq_no())
      shard.sync(std::move(finish));
    else
      shard.flush(std::move(finish));
  });
}

void shard_store::configure(std::shared_ptr<const shard_config> config) {
  parts_->configure(std::move(config));
}

std::shared_ptr<const shard_config> shard_store::config() const {
  return parts_->config();
}

void shard_store::write(message<schema::WriteRequest> request, write_callback done) {
  run_write(parts_, std::move(request), std::move(done));
}

void shard_store::apply(std::vector<log_entry> entries, completion done) {
  shard_parts& shard = *parts_;
  const bool changes = !entries.empty();
  shard.applier.apply(std::move(entries),
                      [&shard, changes, done = std::move(done)](const error* failure) mutable {
                        if (changes) {
                          shard.environment.on_change();
                          shard.trim_log();
                        }
                        if (failure == nullptr && shard.config()->sync_each_request)
                          shard.sync(std::move(done));
                        else
                          done(failure);
                      });
}

void shard_store::locate(absl::AnyInvocable<void(const error*, copy_position)> done) {
  shard_parts& shard = *parts_;
  shard.applier.apply({}, [&shard, done = std::move(done)](const error* failure) mutable {
    if (failure != nullptr)
      return done(failure, {});
    // No commit passes the global checkpoint, so one that is under way does not either.
    copy_position found{shard.writer.position()};
    found.committed_seq_no = std::min(shard.replicated.reached(), found.log.max_seq_no);
    shard.sync([found = std::move(found), done = std::move(done)](const error* unsynced) mutable {
      done(unsynced, std::move(found));
    });
  });
}

void shard_store::set_checkpoint(std::int64_t global_checkpoint, log_retention retention) {
  parts_->commits.retain(retention);
  parts_->replicated.advance(global_checkpoint);
}

std::int64_t shard_store::kept_after_seq_no() const {
  return parts_->commits.kept().after_seq_no;
}

entry_reader shard_store::entries_after(std::int64_t seq_no) const {
  return {parts_->environment.storage, parts_->directory, parts_->commits.kept(), seq_no};
}

shard_image shard_store::image() {
  return parts_->commits.image();
}

bool shard_store::get(std::string_view id, bool realtime, document_reader reader) const {
  const std::int64_t start = parts_->now_nanos();
  const std::shared_ptr<const shard_state> state = parts_->contents.state();
  parts_->check_running();  // Second, because a shard that has stopped drops its buffers.
  const hashed_id hashed{id};
  const auto found = realtime ? state->find(hashed) : find_document(*state->visible, hashed);
  if (found) {
    thread_local std::string kept_buffer;
    std::string buffer = std::move(kept_buffer);
    reader(found->load(buffer), found->stamp());
    if (buffer.capacity() <= max_kept_get_bytes)
      kept_buffer = std::move(buffer);
  }
  ++parts_->counters[found ? shard_stat::gets_found : shard_stat::gets_missing];
  parts_->count_time(found ? shard_stat::gets_found_nanos : shard_stat::gets_missing_nanos, start);
  return found.has_value();
}

shard_snapshot shard_store::snapshot() const {
  // In this order, because a mapping is configured before any document is written with it.
  return {parts_->contents.visible(), parts_->config()->fields};
}

void shard_store::sync(completion done) {
  parts_->sync(std::move(done));
}

void shard_store::refresh(completion done) {
  parts_->refresh(std::move(done));
}

void shard_store::flush(completion done) {
  parts_->writer.end_burst();
  parts_->flush(std::move(done));
}

void shard_store::force_merge(force_merge_options options, completion done) {
  shard_parts& shard = *parts_;
  completion merged = [&shard, done = std::move(done)](const error* failure) mutable {
    if (failure != nullptr)
      return done(failure);
    shard.refresh(std::move(done));
  };
  shard.refresh([&shard, options, merged = std::move(merged)](const error* failure) mutable {
    if (failure != nullptr)
      return merged(failure);
    shard.merges.force(options, std::move(merged));
  });
}

std::int64_t shard_store::max_seq_no() const noexcept {
  return parts_->writer.max_seq_no();
}

std::int64_t shard_store::visible_seq_no() const noexcept {
  return parts_->visible.reached();
}

bool shard_store::has_refresh_listeners() const {
  return parts_->visible.waiting() > 0;
}

bool shard_store::is_running() const noexcept {
  return parts_->is_running();
}

shard_stats shard_store::stats() const {
  shard_stats stats;
  stats += parts_->counters;
  const std::shared_ptr<const shard_state> state = parts_->contents.state();
  for (const live_segment& each : state->published->segments()) {
    stats[shard_stat::docs] += each.data().doc_count() - each.deleted_count();
    stats[shard_stat::deleted_docs] += each.deleted_count();
    stats[shard_stat::store_bytes] += static_cast<std::int64_t>(each.data().size_on_disk());
    ++stats[shard_stat::segments];
  }
  for (const auto& buffer : state->buffers)
    stats[shard_stat::buffer_bytes] += static_cast<std::int64_t>(buffer->memory());
  stats[shard_stat::refresh_listeners] = static_cast<std::int64_t>(parts_->visible.waiting());
  const std::int64_t committed = parts_->commits.committed_seq_no();
  stats[shard_stat::log_operations] = max_seq_no() - committed;
  stats[shard_stat::log_bytes] = static_cast<std::int64_t>(parts_->writer.log_size());
  return stats;
}

}  // namespace troupe
