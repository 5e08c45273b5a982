#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/storage/disk.hpp"
#include "engine/storage/file_header.hpp"

// A checked file is a header, the payload, an 8-byte checksum for each block of the payload, and a
// 64-byte footer that holds the payload's size.
namespace troupe {

inline constexpr std::uint64_t checked_block_size = std::uint64_t{16} * 1024;

/// Writes a file with a checksum for each block. Offsets count from the start of the payload.
class checked_writer {
public:
  checked_writer(disk& storage, const std::string& path, file_format format);

  /// Buffered: small appends are cheap.
  void append(std::string_view bytes) {
    if (bytes.size() < buffer_limit - buffer_.size())
      buffer_ += bytes;
    else
      append_and_write(bytes);
  }
  [[nodiscard]] std::uint64_t size() const noexcept {
    return summed_ + buffer_.size() - file_header_size;
  }
  /// Writes the checksums and closes the file, without syncing it.
  void finish();

private:
  /// Linux caches an aligned write of this size as one huge page, which makes random reads of the
  /// mapped file faster.
  static constexpr std::size_t write_size = std::size_t{2} << 20;
  static constexpr std::size_t buffer_limit = file_header_size + write_size;

  void append_and_write(std::string_view bytes);
  void add_checksums();

  std::unique_ptr<output_file> file_;
  /// What is not yet written. All but its first `file_header_size` bytes have no checksum yet.
  std::string buffer_;
  std::string checksums_;
  std::uint64_t summed_ = 0;
};

/// A mapped file whose blocks are each verified when first read. Any thread may call.
class checked_file {
public:
  /// How far past the end of any range it is safe, though meaningless, to read.
  static constexpr std::size_t slack = 64;

  /// Reads little more than the file's ends. Throws `errors::corrupt_index`, naming the file.
  checked_file(disk& storage, std::string path, file_format format);

  /// Part of the payload, which begins at an address that is a multiple of 64. Throws
  /// `errors::corrupt_index` if the range is damaged or lies outside the payload.
  [[nodiscard]] std::string_view read(std::uint64_t offset, std::uint64_t size) const {
    const std::uint64_t first = offset / checked_block_size;
    const std::uint64_t last = (offset + size - 1) / checked_block_size;
    if (!contains(offset, size) || last - first > 1 || !is_verified(first) || !is_verified(last))
        [[unlikely]]
      verify_range(offset, size);
    return {payload_ + offset, size};
  }
  /// Where `offset` lies, unverified: only for prefetching.
  [[nodiscard]] const char* address(std::uint64_t offset) const noexcept {
    return payload_ + offset;
  }
  /// Verifies every block, whether or not it was verified before.
  void verify() const;

  /// The whole file, frame and all, unverified: only for copying it.
  [[nodiscard]] std::string_view bytes() const noexcept { return mapping_->bytes(); }
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  [[nodiscard]] std::uint64_t size_on_disk() const noexcept { return mapping_->bytes().size(); }
  [[nodiscard]] const std::string& path() const noexcept { return path_; }

private:
  [[nodiscard]] bool contains(std::uint64_t offset, std::uint64_t size) const noexcept {
    return size <= size_ && offset <= size_ - size;
  }
  [[nodiscard]] bool is_verified(std::uint64_t block) const noexcept {
    return (verified_[block / 64].load(std::memory_order_relaxed) >> (block % 64) & 1) != 0;
  }
  void verify_range(std::uint64_t offset, std::uint64_t size) const;
  void verify_block(std::uint64_t block) const;

  const char* payload_ = nullptr;
  std::uint64_t size_ = 0;
  mutable std::vector<std::atomic<std::uint64_t>> verified_;
  std::unique_ptr<mapped_file> mapping_;
  std::string path_;
};

/// Writes a small checked file so that a power cut leaves either it or what `path` held before.
/// It is durable on return. A cut may also leave a file whose name ends in `.tmp`.
void replace_checked_file(disk& storage, const std::string& path, file_format format,
                          std::string_view payload);

}  // namespace troupe
