#include "engine/index/store/entry_applier.hpp"

#include <optional>
#include <utility>

#include "engine/index/store/buffer_budget.hpp"
#include "engine/index/store/shard_store.hpp"

namespace troupe {

entry_applier::entry_applier(shard_context& context, shard_writer& writer)
    : context_(context), writer_(writer) {}

void entry_applier::apply(std::vector<log_entry> entries, completion done) {
  std::unique_lock lock{mutex_};
  waiting_.push_back({std::move(entries), std::move(done)});
  const bool was_idle = waiting_.size() == 1;
  lock.unlock();
  if (was_idle)
    submit();
}

void entry_applier::submit() {
  context_.run(job_kind::write, [this] { apply_oldest(); });
}

void entry_applier::apply_oldest() {
  std::unique_lock lock{mutex_};
  batch& oldest = waiting_.front();
  lock.unlock();
  const auto later = [this] {
    return job{[this, alive = context_.shared_from_this()] { submit(); }};
  };
  if (!oldest.entries.empty() && !context_.environment.budget->admit(later))
    return;
  std::optional<error> failure;
  try {
    context_.check_running();
    for (const log_entry& entry : oldest.entries) {
      std::vector<buffered_write> writes = parser_.parse(entry, context_.environment.jobs);
      writer_.append(entry, std::move(writes), parser_.fields());
    }
  } catch (const std::exception& exception) {
    failure = error::from(exception);
    if (!failure->is(errors::shard_unavailable))  // Else it is closing.
      context_.fail(*failure);
  }
  completion done = std::move(oldest.done);
  lock.lock();
  waiting_.pop_front();
  const bool has_more = !waiting_.empty();
  lock.unlock();
  done(failure ? &*failure : nullptr);
  if (has_more)
    submit();
}

}  // namespace troupe
