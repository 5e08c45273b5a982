#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "actors/shard/copy_context.hpp"

namespace troupe {

/// Sends a replica the primary's segments as they are now, a few chunks at a time.
class file_stream : public std::enable_shared_from_this<file_stream> {
public:
  /// `on_end` is called once: the replica has committed the files, or something has failed.
  file_stream(const copy_context& context, feed_address to,
              std::function<void(const outcome<done>&)> on_end);

  void start(const std::shared_ptr<local_shard>& shard);

private:
  using request_builder = message_builder<schema::FileRequest>;

  void begin(shard_image image);
  void pump();
  void read_chunk();
  void send(request_builder request);
  void end(const outcome<done>& result);

  const copy_context& context_;
  feed_address to_;
  std::function<void(const outcome<done>&)> on_end_;
  shard_image image_;
  /// Where the next chunk begins.
  std::size_t segment_ = 0;
  std::uint64_t offset_ = 0;
  std::size_t requests_in_flight_ = 0;
  bool is_reading_ = false;
  bool has_sent_commit_ = false;
};

}  // namespace troupe
