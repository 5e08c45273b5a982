#include "engine/index/store/tombstones.hpp"

#include <algorithm>

#include "engine/base/message.hpp"

namespace troupe {

void tombstones::add(std::string_view id, const write_stamp& stamp, std::int64_t time_millis) {
  all_.push_back({std::string{id}, stamp, time_millis});
  newest_.erase(id);  // Its key borrows from the older tombstone.
  newest_.emplace(all_.back().id, &all_.back());
}

const write_stamp* tombstones::find(std::string_view id) const {
  if (newest_.empty())
    return nullptr;
  const auto found = newest_.find(id);
  return found == newest_.end() ? nullptr : &found->second->stamp;
}

void tombstones::expire(std::int64_t time_millis) {
  for (; !all_.empty() && all_.front().time_millis <= time_millis; all_.pop_front())
    if (const auto found = newest_.find(all_.front().id); found->second == &all_.front())
      newest_.erase(found);
  if (all_.empty())
    newest_.rehash(0);
}

void tombstones::save(schema::CommitPoint::Builder commit) const {
  const auto end = std::partition_point(all_.begin(), all_.end(), [&](const tombstone& each) {
    return each.stamp.seq_no <= commit.getMaxSeqNo();
  });
  auto next = all_.begin();
  for (auto saved : commit.initTombstones(static_cast<unsigned>(end - all_.begin()))) {
    saved.setId(as_data(next->id));
    saved.setSeqNo(next->stamp.seq_no);
    saved.setPrimaryTerm(next->stamp.primary_term);
    saved.setVersion(next->stamp.version);
    saved.setTimeMillis(next->time_millis);
    ++next;
  }
}

void tombstones::restore(schema::CommitPoint::Reader commit) {
  for (const auto saved : commit.getTombstones())
    add(as_view(saved.getId()), {saved.getSeqNo(), saved.getPrimaryTerm(), saved.getVersion()},
        saved.getTimeMillis());
}

}  // namespace troupe
