#include "actors/shard/shard_timers.hpp"

#include <utility>

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr auto idle_before_flush = 1min;

/// A failure has stopped the store, which reports that itself.
void ignore_outcome(const error* /*failure*/) {}

}  // namespace

shard_timers::shard_timers(const node_context& context, scheduler after,
                           std::shared_ptr<local_shard> shard,
                           std::shared_ptr<std::atomic<bool>> change_noticed)
    : context_(context),
      after_(std::move(after)),
      shard_(std::move(shard)),
      change_noticed_(std::move(change_noticed)),
      opened_(context.now()),
      last_searched_(opened_) {}

void shard_timers::arm() {
  const std::shared_ptr<const shard_config> config = shard_->store().config();
  // Refreshes keep to a fixed beat, so a write waits half an interval on average.
  if (const auto interval = config->refresh_interval; interval > 0ns)
    set(&shard_timers::refresh_timer_, interval - (context_.now() - opened_) % interval,
        &shard_timers::refresh);
  if (!config->sync_each_request)
    set(&shard_timers::sync_timer_, config->sync_interval, &shard_timers::sync);
  if (flush_timer_ == 0)
    seq_no_before_idle_ = shard_->store().max_seq_no();
  set(&shard_timers::flush_timer_, idle_before_flush, &shard_timers::flush_if_idle);
}

void shard_timers::reconfigure(const shard_config& before) {
  const std::shared_ptr<const shard_config> config = shard_->store().config();
  if (config->refresh_interval == before.refresh_interval &&
      config->search_idle_after == before.search_idle_after &&
      config->sync_interval == before.sync_interval &&
      config->sync_each_request == before.sync_each_request)
    return;
  refresh_timer_ = sync_timer_ = 0;
  sync();
  arm();
}

void shard_timers::set(timer which, std::chrono::nanoseconds delay, void (shard_timers::*ring)()) {
  if (this->*which != 0)
    return;
  this->*which = ++last_alarm_;
  after_(delay, [alive = weak_from_this(), which, alarm = last_alarm_, ring] {
    const std::shared_ptr<shard_timers> self = alive.lock();
    if (!self || *self.*which != alarm)
      return;
    *self.*which = 0;
    *self->change_noticed_ = false;
    (*self.*ring)();
  });
}

void shard_timers::refresh() {
  shard_store& store = shard_->store();
  if (store.visible_seq_no() == store.max_seq_no())
    return;
  const auto now = context_.now();
  if (shard_->take_searched())
    last_searched_ = now;
  const std::chrono::nanoseconds idle_after = store.config()->search_idle_after;
  if (idle_after >= 0ns && now - last_searched_ >= idle_after && !store.has_refresh_listeners())
    shard_->skip_refresh();
  else
    store.refresh(ignore_outcome);
}

void shard_timers::sync() {
  shard_->store().sync(ignore_outcome);
}

void shard_timers::flush_if_idle() {
  const std::int64_t seq_no = shard_->store().max_seq_no();
  if (std::exchange(seq_no_before_idle_, seq_no) == seq_no)
    shard_->store().flush(ignore_outcome);
  else
    set(&shard_timers::flush_timer_, idle_before_flush, &shard_timers::flush_if_idle);
}

}  // namespace troupe
