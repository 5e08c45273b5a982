#include "engine/index/store/shard_image.hpp"

#include <utility>

#include "engine/base/error.hpp"
#include "engine/storage/commit_point.hpp"

namespace troupe {

std::string segment_file_name(std::uint64_t number) {
  return fmt::format("{}.segment", number);
}

image_writer::image_writer(disk& storage, std::string directory)
    : storage_(storage), directory_(std::move(directory)) {
  // The old commit point must never be found beside new segments of the same names.
  storage_.remove(directory_);
  storage_.sync(parent_directory(directory_));
  storage_.create_directory(directory_);
  storage_.sync(parent_directory(directory_));
}

void image_writer::append(std::uint64_t segment_number, std::uint64_t offset,
                          std::string_view bytes, bool is_last) {
  if (segment_number != finished_files_ || offset != offset_)
    throw error{errors::internal, "a part of segment {} came out of turn", segment_number};
  if (!file_)
    file_ = storage_.create(fmt::format("{}/{}", directory_, segment_file_name(segment_number)));
  file_->append(bytes);
  offset_ += bytes.size();
  if (!is_last)
    return;
  std::exchange(file_, nullptr)->sync();
  ++finished_files_;
  offset_ = 0;
}

void image_writer::commit(schema::CommitPoint::Reader point) {
  if (point.getSegments().size() != finished_files_)
    throw error{errors::internal, "only {} of {} segments came", finished_files_,
                point.getSegments().size()};
  storage_.sync(directory_);
  write_commit(storage_, directory_, point);
}

}  // namespace troupe
