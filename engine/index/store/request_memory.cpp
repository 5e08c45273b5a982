#include "engine/index/store/request_memory.hpp"

#include <algorithm>

#include "engine/base/error.hpp"

namespace troupe {
namespace {

constexpr error_kind outcome_unknown{"write_outcome_unknown_exception", 503};

constexpr std::int64_t kept_millis = 60'000;
/// About 200,000 writes. Writes stall when a primary is lost, so those to be retried are the
/// newest.
constexpr std::size_t max_bytes = std::size_t{8} << 20;
constexpr std::size_t bytes_per_part = 256;

}  // namespace

void request_memory::remember(schema::LogRecord::Writes::Reader record, std::int64_t last_seq_no) {
  if (record.getStamp() == 0)
    return;
  if (record.getFirstItem() == 0 && !requests_.contains(record.getRequestId())) {
    expire(record.getTimeMillis());
    requests_[record.getRequestId()] = {
        .parts = {}, .stamp = record.getStamp(), .time_millis = record.getTimeMillis()};
    order_.push_back(record.getRequestId());
  }
  const auto known = requests_.find(record.getRequestId());
  if (known == requests_.end())
    return;  // Its beginning has been forgotten, so its stamp has too.
  const std::size_t bytes = byte_size(record.getResults());
  message_builder<schema::LogRecord::Writes> kept{bytes + bytes_per_part / 4};
  kept->setRequestId(record.getRequestId());
  kept->setTimeMillis(record.getTimeMillis());
  kept->setStamp(record.getStamp());
  kept->setFirstItem(record.getFirstItem());
  kept->setResults(record.getResults());
  known->second.parts.push_back({std::move(kept).finish(), last_seq_no});
  known->second.bytes += bytes + bytes_per_part;
  bytes_ += bytes + bytes_per_part;
}

void request_memory::expire(std::int64_t now_millis) {
  for (; !order_.empty(); order_.pop_front()) {
    const auto oldest = requests_.find(order_.front());
    if (bytes_ <= max_bytes && oldest->second.time_millis > now_millis - kept_millis)
      return;
    forgotten_stamp_ = std::max(forgotten_stamp_, oldest->second.stamp);
    bytes_ -= oldest->second.bytes;
    requests_.erase(oldest);
  }
}

void request_memory::save(schema::CommitPoint::Builder commit) const {
  std::vector<schema::LogRecord::Writes::Reader> records;
  for (const std::uint64_t id : order_)
    for (const part& each : requests_.at(id).parts)
      if (each.last_seq_no <= commit.getMaxSeqNo())
        records.push_back(*each.record);
  commit.setForgottenStamp(forgotten_stamp_);
  auto saved = commit.initRecentRequests(static_cast<unsigned>(records.size()));
  for (unsigned i = 0; i < saved.size(); ++i)
    saved.setWithCaveats(i, records[i]);
}

void request_memory::restore(schema::CommitPoint::Reader commit) {
  forgotten_stamp_ = commit.getForgottenStamp();
  for (const auto record : commit.getRecentRequests())
    remember(record, commit.getMaxSeqNo());
}

const request_memory::results* request_memory::recall(schema::WriteRequest::Reader request) const {
  if (request.getStamp() == 0)
    return nullptr;
  if (const auto known = requests_.find(request.getRequestId()); known != requests_.end())
    return &known->second.parts;
  if (request.getIsRetry() && request.getStamp() <= forgotten_stamp_)
    throw error{outcome_unknown,
                "the write was sent to a primary that failed, and it is no longer known whether it "
                "was applied"};
  return nullptr;
}

}  // namespace troupe
