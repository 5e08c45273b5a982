#include "actors/search/shard_asker.hpp"

namespace troupe {

bool shard_asker::accept_timeout(std::uint32_t slot) {
  timed_out_ = plan_.options.allow_partial_results.value_or(true);
  shards_.note_timeout(slot);
  if (!timed_out_)
    shards_.fail(slot, {errors::search_timeout, "Time exceeded"});
  return timed_out_;
}

std::chrono::nanoseconds shard_asker::patience() const {
  if (!plan_.deadline)
    return reader_patience;
  return std::min<std::chrono::nanoseconds>(reader_patience,
                                            *plan_.deadline + deadline_grace - node_.now());
}

void shard_asker::give_up_on(std::uint32_t slot) {
  if (accept_timeout(slot))
    shards_.mark(slot, shard_state::overdue);
}

}  // namespace troupe
