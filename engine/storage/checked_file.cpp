#include "engine/storage/checked_file.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/storage/checksum.hpp"

namespace troupe {
namespace {

constexpr std::size_t checksum_size = sizeof(std::uint64_t);
constexpr std::size_t footer_size = checked_file::slack;

constexpr std::uint64_t blocks_for(std::uint64_t size) noexcept {
  return (size + checked_block_size - 1) / checked_block_size;
}

std::string footer(std::uint64_t payload_size) {
  std::string bytes;
  append_number(bytes, payload_size);
  bytes.resize(footer_size - checksum_size);
  append_number(bytes, checksum(bytes, 0));
  return bytes;
}

std::uint64_t payload_size(std::string_view file, const std::string& path) {
  if (file.size() >= file_header_size + footer_size) {
    const auto size = number_at<std::uint64_t>(file, file.size() - footer_size);
    if (file.ends_with(footer(size)) &&
        file_header_size + size + blocks_for(size) * checksum_size + footer_size == file.size())
      return size;
  }
  throw damaged_file(path, "it is truncated, or its footer is not valid");
}

}  // namespace

checked_writer::checked_writer(disk& storage, const std::string& path, file_format format)
    : file_(storage.create(path)), buffer_(file_header(format)) {}

void checked_writer::append_and_write(std::string_view bytes) {
  buffer_.reserve(buffer_limit);
  while (bytes.size() >= buffer_limit - buffer_.size()) {
    const std::size_t room = buffer_limit - buffer_.size();
    buffer_ += bytes.substr(0, room);
    bytes.remove_prefix(room);
    add_checksums();
    file_->append(std::string_view{buffer_}.substr(0, write_size));
    buffer_.erase(0, write_size);
  }
  buffer_ += bytes;
}

void checked_writer::add_checksums() {
  const std::string_view blocks = std::string_view{buffer_}.substr(file_header_size);
  for (std::size_t offset = 0; offset < blocks.size(); offset += checked_block_size) {
    const std::uint64_t block = checksums_.size() / checksum_size;
    append_number(checksums_, checksum(blocks.substr(offset, checked_block_size), block));
  }
  summed_ += blocks.size();
}

void checked_writer::finish() {
  add_checksums();
  file_->append(buffer_ + checksums_ + footer(summed_));
  buffer_.resize(file_header_size);
  file_.reset();
}

checked_file::checked_file(disk& storage, std::string path, file_format format)
    : mapping_(storage.map(path)), path_(std::move(path)) {
  const std::string_view file = mapping_->bytes();
  check_file_header(file, format, path_);
  size_ = payload_size(file, path_);
  payload_ = file.data() + file_header_size;
  verified_ = std::vector<std::atomic<std::uint64_t>>(blocks_for(size_) / 64 + 1);
}

void checked_file::verify() const {
  for (std::uint64_t block = 0; block < blocks_for(size_); ++block)
    verify_block(block);
}

void checked_file::verify_range(std::uint64_t offset, std::uint64_t size) const {
  if (!contains(offset, size))
    throw damaged_file(path_, fmt::format("it refers to {} bytes at offset {}, but holds only {}",
                                          size, offset, size_));
  if (size == 0)
    return;
  const std::uint64_t end = blocks_for(offset + size);
  for (std::uint64_t block = offset / checked_block_size; block < end;) {
    const std::uint64_t word = verified_[block / 64].load(std::memory_order_relaxed);
    if (const int run = std::countr_one(word >> (block % 64)); run > 0)
      block += static_cast<std::uint64_t>(run);
    else
      verify_block(block++);
  }
}

void checked_file::verify_block(std::uint64_t block) const {
  const std::uint64_t offset = block * checked_block_size;
  const std::string_view bytes{payload_ + offset, std::min(checked_block_size, size_ - offset)};
  const std::size_t checksum_offset = file_header_size + size_ + block * checksum_size;
  if (checksum(bytes, block) != number_at<std::uint64_t>(mapping_->bytes(), checksum_offset))
    throw damaged_file(path_, fmt::format("block {} fails its checksum", block));
  verified_[block / 64].fetch_or(std::uint64_t{1} << (block % 64), std::memory_order_relaxed);
}

void replace_checked_file(disk& storage, const std::string& path, file_format format,
                          std::string_view payload) {
  const std::string temporary = path + ".tmp";
  checked_writer writer{storage, temporary, format};
  writer.append(payload);
  writer.finish();
  storage.sync(temporary);
  storage.rename(temporary, path);
  storage.sync(parent_directory(path));
}

}  // namespace troupe
