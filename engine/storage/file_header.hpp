#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "engine/base/error.hpp"

namespace troupe {

static_assert(std::endian::native == std::endian::little, "Files hold little-endian numbers");

/// What a file holds, and in which version of that format.
struct file_format {
  std::string_view name;
  std::uint32_t version;
};

/// Every file begins with 8 magic bytes, the format's name in 44, its version in 4, and a
/// checksum of all that in 8.
inline constexpr std::size_t file_header_size = 64;

[[nodiscard]] std::string file_header(file_format format);

/// Throws `errors::corrupt_index` unless `file` begins with the header of `format`.
void check_file_header(std::string_view file, file_format format, const std::string& path);

/// An `errors::corrupt_index` that names the file.
[[nodiscard]] error damaged_file(const std::string& path, std::string_view problem);

template <class Number>
void append_number(std::string& out, Number number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <class Number>
[[nodiscard]] Number number_at(std::string_view bytes, std::size_t offset) noexcept {
  Number number{};
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

}  // namespace troupe
