#include "actors/shard/log_stream.hpp"

#include <algorithm>

#include "engine/storage/file_header.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_recent_bytes = std::size_t{32} << 20;
constexpr std::size_t request_bytes = std::size_t{512} << 10;
constexpr std::size_t window_bytes = std::size_t{8} << 20;
/// Past this, small writes wait and then share a request.
constexpr std::size_t window_requests = 16;
/// A replica that is still behind after reading the log to its end this often is slower than the
/// writes.
constexpr std::size_t passes_before_slowing_writes = 4;
/// A checkpoint usually travels with the next writes. After this long it goes alone.
constexpr auto checkpoint_delay = 50ms;

}  // namespace

void log_tail::add(log_entry entry) {
  position.advance(entry.writes().getPrimaryTerm(), entry.last_seq_no());
  const std::size_t bytes = entry.bytes();
  recent_bytes += bytes;
  recent.push_back({std::move(entry), bytes});
}

void log_tail::trim(std::int64_t sent_by_all) {
  for (; !recent.empty() &&
         (recent.front().entry.last_seq_no() <= sent_by_all || recent_bytes > max_recent_bytes);
       recent.pop_front())
    recent_bytes -= recent.front().bytes;
}

log_stream::log_stream(const copy_context& context, log_tail& tail, feed_address to,
                       std::int64_t after_seq_no, listener events)
    : context_(context),
      tail_(tail),
      to_(std::move(to)),
      events_(std::move(events)),
      sent_seq_no_(after_seq_no) {}

void log_stream::pump() {
  while (has_room()) {
    const entries batch = take_next();
    if (batch.empty() && sent_round_ == tail_.round)
      break;
    send(batch);
  }
  if (read_ahead_.empty() && !is_in_memory())
    read_log();
  else if (sent_checkpoints_ != std::pair{tail_.global_checkpoint, context_.keep_after})
    send_checkpoint_soon();
}

bool log_stream::is_closing_in() const noexcept {
  return is_in_memory() || passes_ > passes_before_slowing_writes;
}

std::chrono::nanoseconds log_stream::silence() const {
  return requests_in_flight_ > 0 ? context_.now() - last_heard_ : 0ns;
}

bool log_stream::has_room() const noexcept {
  return requests_in_flight_ < window_requests && bytes_in_flight_ < window_bytes;
}

bool log_stream::is_in_memory() const {
  return sent_seq_no_ >= tail_.position.max_seq_no ||
         (!tail_.recent.empty() && tail_.recent.front().entry.first_seq_no() <= sent_seq_no_ + 1);
}

log_stream::entries log_stream::take_next() {
  if (is_in_memory()) {
    reader_.reset();
    read_ahead_.clear();
  }
  const entries& source = is_in_memory() ? tail_.recent : read_ahead_;
  auto next = std::ranges::partition_point(
      source, [this](const auto& each) { return each.entry.last_seq_no() <= sent_seq_no_; });
  entries batch;
  for (std::size_t bytes = 0; next != source.end() && bytes < request_bytes; ++next) {
    batch.push_back(*next);
    bytes += next->bytes;
  }
  if (next == source.end())
    read_ahead_.clear();
  return batch;
}

void log_stream::read_log() {
  if (std::exchange(is_reading_, true))
    return;
  const bool is_new_pass = !reader_;
  if (is_new_pass) {
    reader_ = std::make_shared<entry_reader>(tail_.shard->store().entries_after(sent_seq_no_));
    ++passes_;
  }
  const auto read = [reader = reader_, is_new_pass, directory = context_.address.directory] {
    entries found;
    for (std::size_t bytes = 0; bytes < window_bytes / 2; bytes += found.back().bytes) {
      const std::optional<log_entry> entry = reader->next();
      if (!entry)
        break;
      found.push_back({*entry, entry->bytes()});
    }
    if (found.empty() && is_new_pass)
      throw damaged_file(directory, "its log ends before its last write");
    return found;
  };
  run_job(context_.self, context_.node.context.jobs, job_kind::sync, read,
          while_alive(this, [this, reader = reader_](outcome<entries> found) {
            is_reading_ = false;
            if (reader != reader_)
              return pump();
            if (!found.ok()) {
              if (found.failure().is(errors::corrupt_index))
                tail_.damaged_up_to = tail_.position.max_seq_no;
              return events_.on_failure(found.failure());
            }
            read_ahead_ = std::move(found.value());
            if (read_ahead_.empty())
              reader_.reset();
            pump();
          }));
}

void log_stream::send(const entries& batch) {
  std::vector<schema::LogRecord::Reader> records;
  std::size_t bytes = 256;
  for (const auto& [entry, entry_bytes] : batch) {
    if (std::exchange(sent_mapping_, entry.mapping.owner()) != entry.mapping.owner())
      records.push_back(*entry.mapping);
    records.push_back(*entry.record);
    bytes += entry_bytes;
  }
  message_builder<schema::ReplicateRequest> request{bytes};
  to_.write(context_, request->initFeed());
  request->setAfterSeqNo(sent_seq_no_);
  request->setGlobalCheckpoint(tail_.global_checkpoint);
  request->setKeepAfter(context_.keep_after);
  auto out = request->initRecords(static_cast<unsigned>(records.size()));
  for (unsigned i = 0; i < out.size(); ++i)
    out.setWithCaveats(i, records[i]);

  sent_seq_no_ = batch.empty() ? sent_seq_no_ : batch.back().entry.last_seq_no();
  sent_round_ = tail_.round;
  sent_checkpoints_ = {tail_.global_checkpoint, context_.keep_after};
  bytes_in_flight_ += bytes;
  if (requests_in_flight_++ == 0)
    last_heard_ = context_.now();
  context_.ask_copy(to_.node, std::move(request),
                    while_alive(this, [this, bytes, seq_no = sent_seq_no_,
                                       round = sent_round_](const outcome<done>& answer) {
                      if (!answer.ok())
                        return events_.on_failure(answer.failure());
                      --requests_in_flight_;
                      bytes_in_flight_ -= bytes;
                      last_heard_ = context_.now();
                      events_.on_progress(seq_no, round);
                    }));
}

void log_stream::send_checkpoint_soon() {
  if (std::exchange(is_checkpoint_due_, true))
    return;
  context_.after(checkpoint_delay, while_alive(this, [this] {
                   is_checkpoint_due_ = false;
                   if (requests_in_flight_ == 0 &&
                       sent_checkpoints_ != std::pair{tail_.global_checkpoint, context_.keep_after})
                     send({});
                 }));
}

}  // namespace troupe
