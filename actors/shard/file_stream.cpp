#include "actors/shard/file_stream.hpp"

#include <algorithm>

#include "engine/storage/checksum.hpp"

namespace troupe {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{512} << 10;
constexpr std::size_t chunks_in_flight = 4;

}  // namespace

file_stream::file_stream(const copy_context& context, feed_address to,
                         std::function<void(const outcome<done>&)> on_end)
    : context_(context), to_(std::move(to)), on_end_(std::move(on_end)) {}

void file_stream::start(const std::shared_ptr<local_shard>& shard) {
  run_job(
      context_.self, context_.node.context.jobs, job_kind::sync,
      [shard] { return shard->store().image(); },
      while_alive(this, [this](outcome<shard_image> image) {
        image.ok() ? begin(std::move(image.value())) : end(image.failure());
      }));
}

void file_stream::begin(shard_image image) {
  image_ = std::move(image);
  request_builder request;
  auto summary = request->initBegin();
  for (const live_segment& each : image_.documents->segments()) {
    summary.setFiles(summary.getFiles() + 1);
    summary.setBytes(summary.getBytes() + each.data().size_on_disk());
  }
  send(std::move(request));
  pump();
}

void file_stream::pump() {
  if (is_reading_ || requests_in_flight_ >= chunks_in_flight)
    return;
  if (segment_ < image_.documents->segments().size())
    return read_chunk();
  if (requests_in_flight_ > 0)
    return;
  if (std::exchange(has_sent_commit_, true))
    return end(done{});
  request_builder request;
  request->setCommit(*image_.commit);
  send(std::move(request));
}

void file_stream::read_chunk() {
  is_reading_ = true;
  const std::shared_ptr<const segment> file = image_.documents->segments()[segment_].shared_data();
  const std::string_view bytes = file->file_bytes().substr(offset_, chunk_bytes);
  const bool is_last = offset_ + bytes.size() == file->file_bytes().size();
  const auto read = [file, bytes, is_last, number = segment_, offset = offset_] {
    if (offset == 0)
      file->verify();  // Damage must not spread.
    request_builder request{bytes.size() + 256};
    auto chunk = request->initChunk();
    chunk.setSegmentNumber(number);
    chunk.setOffset(offset);
    chunk.setBytes(as_data(bytes));
    chunk.setChecksum(checksum(bytes, offset));
    chunk.setIsLast(is_last);
    return request;
  };
  segment_ += is_last ? 1 : 0;
  offset_ = is_last ? 0 : offset_ + bytes.size();
  run_job(context_.self, context_.node.context.jobs, job_kind::sync, read,
          while_alive(this, [this](outcome<request_builder> request) {
            if (!request.ok())
              return end(request.failure());
            is_reading_ = false;
            send(std::move(request.value()));
            pump();
          }));
}

void file_stream::send(request_builder request) {
  to_.write(context_, request->initFeed());
  ++requests_in_flight_;
  context_.ask_copy(to_.node, std::move(request),
                    while_alive(this, [this](const outcome<done>& answer) {
                      --requests_in_flight_;
                      answer.ok() ? pump() : end(answer);
                    }));
}

void file_stream::end(const outcome<done>& result) {
  if (const auto next = std::exchange(on_end_, nullptr))
    next(result);
}

}  // namespace troupe
