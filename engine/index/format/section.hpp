#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/index/format/bytes.hpp"
#include "engine/storage/checked_file.hpp"

// A section is the part of a segment that holds one field, or the stored documents. Its offsets
// count from its own start, so sections can be made side by side and put into the file afterwards.
namespace troupe {

inline constexpr std::size_t section_alignment = 8;

class section_writer {
public:
  /// Keeps the section in memory.
  section_writer() = default;
  /// Writes the section straight to the end of `file`.
  explicit section_writer(checked_writer& file) noexcept : file_(&file) {}

  /// Returns the offset of `bytes`.
  std::uint64_t append(std::string_view bytes) {
    if (file_ != nullptr)
      file_->append(bytes);
    else
      kept_ += bytes;
    size_ += bytes.size();
    return size_ - bytes.size();
  }

  /// Appends an array that `section_reader::array` can read in place.
  template <class T>
  std::uint64_t append_aligned(std::span<const T> values) {
    align();
    return append(bytes_of(values));
  }

  void align() { append({"\0\0\0\0\0\0\0", (0 - size_) % section_alignment}); }

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  [[nodiscard]] std::string_view kept() const noexcept { return kept_; }

private:
  checked_writer* file_ = nullptr;
  std::string kept_;
  std::uint64_t size_ = 0;
};

/// Every read verifies the blocks that it covers, unless they were verified before.
class section_reader {
public:
  section_reader(const checked_file& file, std::uint64_t start) noexcept
      : file_(&file), start_(start) {}

  [[nodiscard]] std::string_view read(std::uint64_t offset, std::uint64_t size) const {
    return file_->read(start_ + offset, size);
  }

  template <class T>
  [[nodiscard]] std::span<const T> array(std::uint64_t offset, std::uint64_t count) const {
    return {array_at<T>(read(offset, count * sizeof(T)).data()), count};
  }

  void prefetch(std::uint64_t offset) const noexcept {
    __builtin_prefetch(file_->address(start_ + offset));
  }

private:
  const checked_file* file_;
  std::uint64_t start_;
};

}  // namespace troupe
