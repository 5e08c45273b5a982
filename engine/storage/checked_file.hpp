#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/storage/disk.hpp"

namespace troupe {

/// What a file holds, and in which version of that format.
struct file_format {
  std::string_view name;
  std::uint32_t version;
};

/// Writes a file with a checksum for each block. Offsets count from the start of the payload.
class checked_writer {
public:
  checked_writer(disk& storage, const std::string& path, file_format format);

  /// Buffered: small appends are cheap.
  void append(std::string_view bytes);
  [[nodiscard]] std::uint64_t size() const noexcept;
  /// Writes the checksums and closes the file, without syncing it.
  void finish();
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
  [[nodiscard]] std::string_view read(std::uint64_t offset, std::uint64_t size) const;
  /// Where `offset` lies, unverified: only for prefetching.
  [[nodiscard]] const char* address(std::uint64_t offset) const noexcept;
  /// Verifies every block, whether or not it was verified before.
  void verify() const;

  [[nodiscard]] std::uint64_t size() const noexcept;
  [[nodiscard]] std::uint64_t size_on_disk() const noexcept;
  [[nodiscard]] const std::string& path() const noexcept;
};

}  // namespace troupe
