#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "engine/base/message.hpp"
#include "engine/index/view.hpp"
#include "engine/storage/disk.hpp"
#include "schema/store.capnp.h"

namespace troupe {

/// A shard as it was after one write, from which another copy can be made. Its segments stay
/// readable whatever becomes of the shard.
struct shard_image {
  std::shared_ptr<const view> documents;
  /// For a directory without a log, in which the segments are numbered by their place in the view.
  message<schema::CommitPoint> commit;
};

[[nodiscard]] std::string segment_file_name(std::uint64_t number);

/// Writes an image into the directory of a shard that is not open. Until `commit` returns, a crash
/// leaves a shard that does not open. Use from one thread at a time, in a job.
class image_writer {
public:
  /// Removes what the directory held. Its parent must exist.
  image_writer(disk& storage, std::string directory);

  /// A file's parts come in order, and one file after another.
  void append(std::uint64_t segment_number, std::uint64_t offset, std::string_view bytes,
              bool is_last);
  void commit(schema::CommitPoint::Reader point);

private:
  disk& storage_;
  std::string directory_;
  std::unique_ptr<output_file> file_;
  std::uint64_t finished_files_ = 0;
  std::uint64_t offset_ = 0;
};

}  // namespace troupe
