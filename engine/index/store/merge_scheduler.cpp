#include "engine/index/store/merge_scheduler.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <utility>

#include "engine/index/segment_merger.hpp"

namespace troupe {
namespace {

/// More than one, so that small segments do not pile up behind a long merge.
constexpr std::size_t max_background_merges = 3;
constexpr std::size_t tier_widening_in_burst = 5;

struct merge_size {
  std::int64_t docs = 0;
  std::int64_t bytes = 0;
};

merge_size size_of(const std::vector<live_segment>& inputs) {
  merge_size size;
  for (const live_segment& input : inputs) {
    size.docs += input.data().doc_count();
    size.bytes += static_cast<std::int64_t>(input.data().size_on_disk());
  }
  return size;
}

void count_running(shard_counters& counters, merge_size size, std::int64_t sign) {
  counters[shard_stat::running_merges] += sign;
  counters[shard_stat::running_merge_docs] += sign * size.docs;
  counters[shard_stat::running_merge_bytes] += sign * size.bytes;
}

}  // namespace

merge_scheduler::merge_scheduler(shard_context& context, shard_contents& contents,
                                 std::function<bool()> in_burst)
    : context_(context), contents_(contents), in_burst_(std::move(in_burst)) {}

void merge_scheduler::schedule() {
  std::vector<forced_request> finished;
  {
    const std::lock_guard lock{mutex_};
    for (; !forced_.empty() && advance(forced_.front()); forced_.pop_front())
      finished.push_back(std::move(forced_.front()));
    if (!stopped_ && !suspended_ && (forced_.empty() || forced_.front().started))
      start_due_merges(false);
  }
  for (forced_request& request : finished)
    request.done(request.failure ? &*request.failure : nullptr);
}

void merge_scheduler::resume() {
  {
    const std::lock_guard lock{mutex_};
    suspended_ = false;
  }
  schedule();
}

void merge_scheduler::force(force_merge_options options, completion done) {
  {
    const std::lock_guard lock{mutex_};
    forced_.push_back({options, std::move(done)});
  }
  schedule();
}

void merge_scheduler::stop(const error& reason) {
  {
    const std::lock_guard lock{mutex_};
    stopped_ = reason;
    for (merge& each : running_)
      each.abandon = true;
  }
  schedule();
}

bool merge_scheduler::advance(forced_request& request) {
  if (stopped_) {
    request.failure = stopped_;
    return true;
  }
  if (!request.started && !running_.empty()) {
    if (request.options.max_segments > 0)  // It would only rewrite what they write.
      for (merge& each : running_)
        each.abandon = true;
    return false;
  }
  if (!std::exchange(request.started, true)) {
    const std::shared_ptr<const view> documents = contents_.state()->published;
    for (const merge_range range :
         context_.config()->merging.forced(describe(*documents), request.options))
      start(*documents, range, true);
    if (request.options.max_segments == 0)
      start_due_merges(true);
  }
  return std::none_of(running_.begin(), running_.end(),
                      [](const merge& each) { return each.awaited; });
}

void merge_scheduler::start_due_merges(bool awaited) {
  merge_policy policy = context_.config()->merging;
  if (in_burst_())
    policy.segments_per_tier *= tier_widening_in_burst;
  const std::shared_ptr<const view> documents = contents_.state()->published;
  while (running_.size() < max_background_merges) {
    const std::optional<merge_range> due = policy.next(describe(*documents));
    if (!due)
      return;
    start(*documents, *due, awaited);
  }
}

std::vector<merge_candidate> merge_scheduler::describe(const view& documents) const {
  absl::flat_hash_set<const segment*> merging;
  for (const merge& each : running_)
    for (const live_segment& input : each.inputs)
      merging.insert(&input.data());
  std::vector<merge_candidate> candidates;
  for (const live_segment& each : documents.segments())
    candidates.push_back({each.data().size_on_disk(),
                          static_cast<double>(each.deleted_count()) / each.data().doc_count(),
                          merging.contains(&each.data())});
  return candidates;
}

void merge_scheduler::start(const view& documents, merge_range range, bool awaited) {
  const auto inputs = documents.segments().subspan(range.begin, range.end - range.begin);
  const auto added = running_.emplace(running_.end());
  added->inputs.assign(inputs.begin(), inputs.end());
  added->awaited = awaited;
  count_running(context_.counters, size_of(added->inputs), 1);
  context_.run(job_kind::merge, [this, added] { run(added); });
}

void merge_scheduler::run(std::list<merge>::iterator running) {
  std::optional<error> failure;
  try {
    write_and_replace(*running);
  } catch (const std::exception& exception) {
    if (!running->abandon)
      failure = error::from(exception);
  }
  std::list<merge> ended;  // Unmaps the inputs outside the lock.
  {
    const std::lock_guard lock{mutex_};
    ended.splice(ended.end(), running_, running);
    suspended_ = suspended_ || failure;
    if (failure && running->awaited && !forced_.empty())
      forced_.front().failure = failure;
  }
  if (failure)
    context_.environment.on_merge_failure(*failure);
  schedule();
  count_running(context_.counters, size_of(running->inputs), -1);
}

void merge_scheduler::write_and_replace(const merge& running) {
  context_.check_running();
  const std::int64_t start = context_.now_nanos();
  disk& storage = context_.environment.storage;
  const std::string path = context_.new_segment_path();
  const std::shared_ptr<const shard_config> config = context_.config();
  const merge_order order{running.inputs, index_sort_of(*config->fields)};
  std::shared_ptr<const segment> merged;
  try {
    merged = merge_segments(storage, path, order, running.abandon, context_.environment.jobs);
  } catch (const std::exception&) {
    storage.remove(path);
    throw;
  }
  contents_.replace(order, merged);
  const merge_size size = size_of(running.inputs);
  ++context_.counters[shard_stat::merges];
  context_.counters[shard_stat::merged_docs] += size.docs;
  context_.counters[shard_stat::merged_bytes] += size.bytes;
  context_.count_time(shard_stat::merge_nanos, start);
}

}  // namespace troupe
